#include <stdlib.h>

#include "cli/progress.h"
#include "tests/support/support.h"

/* What is printed over a run of 1000 iterations of `seconds` each, up to iteration `last`. */
static const char *watch(bool terminal, bool quiet, double seconds, uint64_t last) {
  char *text;
  size_t size;
  cli_progress progress;
  pl_options options = PL_OPTIONS_INIT;
  cli_progress_attach(&progress, &options, quiet);
  progress.stream = open_memstream(&text, &size);
  progress.terminal = terminal;
  pl_statistics s = {.block = 2, .dimension_bound = 2000, .rate = 1.25e11};
  while (s.iterations < last) {
    s.dimensions = 2 * ++s.iterations;
    s.iteration_seconds += seconds;
    assert_false(options.progress(options.user, &s));
  }
  cli_progress_finish(&progress, &s);
  fclose(progress.stream);
  const char *kept = test_format("%s", text);
  free(text);
  return kept;
}

TEST(a_log_gets_a_line_now_and_then) {
  assert_string_equal(watch(false, false, 1, 16),
                      "planczos: iteration 5, 0.5%, 125 G/s, 16m 35s left\n"
                      "planczos: iteration 10, 1.0%, 125 G/s, 16m 30s left\n"
                      "planczos: iteration 15, 1.5%, 125 G/s, 16m 25s left\n"
                      "planczos: 16 iterations in 16.0 s, 125 G/s\n");
}

TEST(a_terminal_gets_a_bar_that_is_taken_down) {
  assert_string_equal(watch(true, false, 1.0 / 1024, 300),
                      "\r[####                ]  20.5%  125 G/s  0.8 s left\033[K"
                      "\r\033[Kplanczos: 300 iterations in 0.3 s, 125 G/s\n");
}

TEST(quiet_is_silent) { assert_string_equal(watch(false, true, 1, 100), ""); }

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_log_gets_a_line_now_and_then),
      CASE(a_terminal_gets_a_bar_that_is_taken_down),
      CASE(quiet_is_silent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
