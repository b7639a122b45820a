#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "tests/support/support.h"

static const char *content(const char *path) {
  char text[64] = {0};
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  assert_true(fread(text, 1, sizeof text - 1, file) < sizeof text);
  fclose(file);
  return test_format("%s", text);
}

static int files_in(const char *folder) {
  DIR *dir = opendir(folder);
  int count = -2;
  while (dir && readdir(dir)) count++;
  if (dir) closedir(dir);
  return count;
}

TEST(the_old_file_stays_until_the_new_one_is_whole) {
  const char *path = test_file("kept", "old");
  assert_int_equal(chmod(path, 0640), 0);
  pl_output out;
  assert_int_equal(pl_output_open(&out, path, &test_err), PL_OK);
  fputs("new", out.stream);
  assert_int_equal(pl_output_flush(&out, &test_err), PL_OK);
  assert_string_equal(content(path), "old");
  assert_int_equal(pl_output_close(&out, &test_err), PL_OK);
  assert_string_equal(content(path), "new");
  struct stat info;
  assert_int_equal(stat(path, &info), 0);
  assert_int_equal(info.st_mode & ACCESSPERMS, 0640);
}

TEST(a_failure_and_a_probe_leave_nothing) {
  assert_int_equal(mkdir(test_path("empty"), 0700), 0);
  pl_output out;
  assert_int_equal(pl_output_probe(test_path("empty/x"), &test_err), PL_OK);
  assert_int_equal(pl_output_open(&out, test_path("empty/x"), &test_err), PL_OK);
  fputs("half", out.stream);
  pl_fail(&test_err, PL_FAILED, "interrupted");
  assert_int_equal(pl_output_close(&out, &test_err), PL_FAILED);
  assert_int_equal(files_in(test_path("empty")), 0);
}

TEST(a_link_is_followed) {
  const char *target = test_file("target", "old"), *link = test_path("link");
  assert_int_equal(symlink(target, link), 0);
  pl_output out;
  pl_output_open(&out, link, &test_err);
  fputs("new", out.stream);
  assert_int_equal(pl_output_close(&out, &test_err), PL_OK);
  assert_string_equal(content(target), "new");
}

TEST(bad_paths_are_refused) {
  pl_output_probe(test_path("missing/x"), &test_err);
  assert_error(PL_BAD_INPUT, "missing/x: cannot write: No such file");
  pl_output_probe(test_path(""), &test_err);
  assert_error(PL_BAD_INPUT, "Is a directory");
  pl_output_probe("", &test_err);
  assert_error(PL_BAD_INPUT, "cannot write");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(the_old_file_stays_until_the_new_one_is_whole),
      CASE(a_failure_and_a_probe_leave_nothing),
      CASE(a_link_is_followed),
      CASE(bad_paths_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
