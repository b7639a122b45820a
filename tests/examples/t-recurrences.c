#include "examples/recurrences/sequences.h"
#include "tests/examples/devices.h"

enum { LONGEST = 100 };

/* The definitions as they are written, reduced at every step. */
static void check_sequence(const sequences *s, window start, const uint32_t *out) {
  uint64_t modulus = (uint64_t)s->mask + 1, z[LONGEST] = {0}, w[LONGEST] = {0, start.w};
  uint64_t x[LONGEST] = {start.before % modulus, start.last % modulus};
  for (size_t i = 2; i < s->length; i++) {
    x[i] = s->rule == FIBONACCI ? x[i - 1] + x[i - 2]
                                : x[i - 1] * x[i - 1] % modulus + 3 * x[i - 2] + w[i - 1];
    x[i] %= modulus;
    w[i] = (w[i - 1] + 5 * x[i - 1]) % modulus;
    z[i] = (z[i - 1] + x[i - 2]) % modulus;
  }
  if (s->keep == KEEP_LAST) assert_int_equal(out[0], x[s->length - 1]);
  for (size_t i = 0; s->keep != KEEP_LAST && i < s->length; i++)
    assert_int_equal(out[i * s->count], s->keep == KEEP_ALL ? x[i] : z[i]);
}

static void check(sequences s) {
  window *starts = pl_alloc(&pool, PL_HOST, s.count, sizeof *starts);
  for (size_t k = 0; k < s.count; k++)
    starts[k] =
        (window){(uint32_t)roll(SIZE_MAX), (uint32_t)roll(SIZE_MAX), (uint32_t)roll(SIZE_MAX)};
  s.starts = pl_upload(&pool, starts, s.count, sizeof *starts);
  s.out = pl_alloc(&pool, PL_DEVICE, s.count * kept_terms(&s), sizeof *s.out);
  sequences_run(&device, &s);
  const uint32_t *out = test_download(&device, s.out, s.count * kept_terms(&s) * sizeof *out);
  for (size_t k = 0; k < s.count; k++) check_sequence(&s, starts[k], out + k);
}

TEST(every_rule_and_mode_at_awkward_sizes) {
  const size_t sizes[][3] = {
      {1, 2, 32}, {3, 3, 1}, {257, 19, 31}, {1000, LONGEST, 32}, {128, 50, 7}};
  for (rule r = FIBONACCI; r <= NONLINEAR; r++)
    for (keep k = KEEP_LAST; k <= KEEP_SUMS; k++)
      for (size_t i = 0; i < PL_LENGTH(sizes); i++)
        check(
            (sequences){r, k, sizes[i][0], sizes[i][1], .mask = UINT32_MAX >> (32 - sizes[i][2])});
}

int main(void) {
  const struct CMUnitTest tests[] = {ON_DEVICE(every_rule_and_mode_at_awkward_sizes)};
  return run_on_each_device(tests, PL_LENGTH(tests));
}
