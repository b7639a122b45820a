/* The readers: what they make of good files, and what they say of bad ones. */
#include <unistd.h>

#include "sparse/files.h"
#include "sparse/reference.h"
#include "tests/support/support.h"

#define MARKET "%%MatrixMarket matrix "
#define PRIME "1000003"

static void assert_entries(pl_block found, size_t rows, size_t cols, const long *entries) {
  assert_block(found, PRIME, rows, cols, entries);
}

static pl_block read_text(const char *text) {
  return test_read_matrix(test_file("a", text), NULL, PRIME);
}

TEST(one_matrix_in_every_text_form) {
  static const char *const forms[] = {
      MARKET "coordinate integer general\n2 3 3\n1 1 1000\n2 3 -3\n1 2 2\n",
      MARKET "coordinate integer general\n2 3 5\n1 1 999\n2 3 -3\n1 2 2\n1 1 1\n2 2 0",
      MARKET "coordinate real general\n% note\n\n2 3 3\n1 1 1e3\n2 3 -3.0\n1 2 +.20E+1\n",
      MARKET "array integer general\n2 3\n1000\n0\n2\n0\n0\n1000003000000000000000001000000\n",
      "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Integer General\r\n2\t3 3\r\n 1 1 1000 \r\n"
      "2 3 -3\r\n1 2 2\r\n",
      "# title\n%MatrixMarket matrix coordinate double general\r2 3 3\r1 1 1000 % note\r2 3 -3\r1 "
      "2 2",
      "2 3 M\n1 1 1000\n1 2 2\n2 3 -1000006\n0 0 0",
  };
  for (size_t i = 0; i < PL_LENGTH(forms); i++)
    assert_entries(read_text(forms[i]), 2, 3, (long[]){1000, 2, 0, 0, 0, -3});
}

TEST(symmetric_files_are_mirrored) {
  assert_entries(read_text(MARKET "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"), 2, 2,
                 (long[]){1, 1, 1, 0});
  assert_entries(read_text(MARKET "coordinate integer symmetric\n2 2 2\n1 2 5\n2 2 3\n"), 2, 2,
                 (long[]){0, 5, 5, 3});
  assert_entries(read_text(MARKET "array integer symmetric\n2 2\n1\n2\n3\n"), 2, 2,
                 (long[]){1, 2, 2, 3});
  assert_entries(read_text(MARKET "coordinate integer skew-symmetric\n2 2 1\n2 1 -2147483648\n"), 2,
                 2, (long[]){0, 2147483648, -2147483648, 0});
  assert_entries(read_text(MARKET "array integer skew-symmetric\n3 3\n1\n2\n3\n"), 3, 3,
                 (long[]){0, -1, -2, 1, 0, -3, 2, 3, 0});
}

TEST(bad_text_is_refused_with_its_line) {
  static const char *const cases[][2] = {
      {"", "the file is empty"},
      {"hello\n", "line 1: neither a Matrix Market banner nor an SMS header"},
      {"2 2 1\n1 1 1\n", "line 1: no Matrix Market banner"},
      {MARKET "coordinate complex general\n", "line 1: the field 'complex' is not supported"},
      {MARKET "array pattern general\n", "line 1: an array cannot be a pattern"},
      {MARKET "coordinate integer general\n", "ends before the line that gives its size"},
      {MARKET "coordinate integer general\n4294967296 1 0\n", "line 2: the number of rows"},
      {MARKET "coordinate integer symmetric\n2 3 0\n",
       "line 2: a symmetric matrix cannot be 2 x 3"},
      {MARKET "coordinate integer general\n2 2 1\n3 1 1\n", "line 3: the row 3 is out of range"},
      {MARKET "coordinate integer general\n2 2 1\n1 0 1\n",
       "line 3: the column 0 is out of range (1 to 2); rows and columns count from 1"},
      {MARKET "coordinate integer general\n2 2 1\n1 1\n", "line 3: the line ends where the value"},
      {MARKET "coordinate integer general\n2 2 1\n1 1 1 1\n", "line 3: unexpected '1'"},
      {MARKET "coordinate integer general\n2 2 1\n1 1 1x\n",
       "line 3: the value '1x' is not a number"},
      {MARKET "coordinate real general\n2 2 1\n1 1 1.5\n",
       "line 3: the value '1.5' is not a whole"},
      {MARKET "coordinate real general\n2 2 1\n1 1 1e99999\n", "has an exponent beyond"},
      {MARKET "coordinate integer general\n2 2 2\n1 1 1\n", "line 3: the file ends after 1 of 2"},
      {MARKET "coordinate integer general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: more entries than"},
      {MARKET "coordinate integer symmetric\n2 2 2\n2 1 1\n1 2 1\n",
       "line 4: a symmetric file stores"},
      {MARKET "coordinate integer skew-symmetric\n2 2 1\n1 1 1\n", "line 3: a skew-symmetric"},
      {"2 2 M\n1 1 1\n", "line 2: the file ends without the line '0 0 0'"},
      {"2 2 M\n0 1 1\n0 0 0\n", "line 2: index 0 is out of range"},
      {"2 2 M\n1 3 1\n0 0 0\n", "line 2: the column 3 is out of range"},
      {"2 2 M\n0 0 0\n1 1 1\n", "line 3: text after the closing"},
  };
  for (size_t i = 0; i < PL_LENGTH(cases); i++) {
    read_text(cases[i][0]);
    assert_error(PL_BAD_INPUT, cases[i][1]);
  }
  test_read_matrix(test_path(""), NULL, PRIME);
  assert_error(PL_BAD_INPUT, "not a regular file");
}

static const int32_t cado_rows[] = {2, 2, -5, 0, 7, /**/ 0, /**/ 1, 1, INT32_MIN};

static const char *cado_file(size_t bytes) {
  unlink(test_path("m.sparse.rw.bin"));
  unlink(test_path("m.sparse.cw.bin"));
  return test_bytes("m.sparse.bin", cado_rows, bytes);
}

static void weights_file(const char *name, size_t count) {
  test_bytes(name, (uint32_t[8]){0}, count * sizeof(uint32_t));
}

TEST(cado_files_with_and_without_their_companions) {
  const char *path = cado_file(sizeof cado_rows);
  assert_entries(test_read_matrix(path, NULL, PRIME), 3, 3,
                 (long[]){7, 0, -5, 0, 0, 0, 0, INT32_MIN, 0});
  weights_file("m.sparse.rw.bin", 3);
  weights_file("m.sparse.cw.bin", 4);
  assert_entries(test_read_matrix(path, test_file("m.sm", "3 1 " PRIME "\n11\n0\n1000002"), NULL),
                 3, 5, (long[]){7, 0, -5, 0, 11, 0, 0, 0, 0, 0, 0, INT32_MIN, 0, 0, -1});
}

TEST(bad_cado_files_are_refused_with_their_row) {
  test_read_matrix(cado_file(sizeof cado_rows - 1), NULL, PRIME);
  assert_error(PL_BAD_INPUT, "m.sparse.bin: row 2 (byte 24): the file ends inside the row");

  const char *path = cado_file(sizeof cado_rows);
  weights_file("m.sparse.cw.bin", 2);
  test_read_matrix(path, NULL, PRIME);
  assert_error(PL_BAD_INPUT, "row 0 (byte 0): column 2 is out of range");
  weights_file("m.sparse.cw.bin", 3);
  weights_file("m.sparse.rw.bin", 4);
  test_read_matrix(path, NULL, PRIME);
  assert_error(PL_BAD_INPUT, "row 3 (byte 36): the file ends, but 4 rows are expected");
  weights_file("m.sparse.rw.bin", 2);
  test_read_matrix(path, NULL, PRIME);
  assert_error(PL_BAD_INPUT, "row 2 (byte 24): the file goes on");
}

TEST(bad_sm_files_are_refused) {
  static const char *const cases[][2] = {
      {"3 1 65537\n1\n2\n3\n",
       "m.sm: the header's prime 65537 differs from the prime given, " PRIME},
      {"3 1 65536\n1\n2\n3\n", "m.sm: line 1: the modulus is not prime"},
      {"2 1 " PRIME "\n1\n2\n", "m.sm: the header gives 2 rows, but"},
      {"3 1 " PRIME "\n1\n2\n", "m.sm: line 3: the file ends after 2 of 3 rows"},
      {"3 1 " PRIME "\n1\n2\n3\n4\n", "m.sm: line 5: more rows than"},
      {"3 2 " PRIME "\n1 1\n2\n3 3\n", "m.sm: line 3: 1 value, but a row has 2"},
      {"1\n2\n3\n", "m.sm: line 1: expected the header"},
  };
  for (size_t i = 0; i < PL_LENGTH(cases); i++) {
    test_read_matrix(cado_file(sizeof cado_rows), test_file("m.sm", cases[i][0]), PRIME);
    assert_error(PL_BAD_INPUT, cases[i][1]);
  }
}

TEST(a_factorisations_matrix_is_named_as_such) {
  uint32_t words[40 * 4];
  for (uint32_t i = 0; i < PL_LENGTH(words); i++) words[i] = i % 4 ? i % 4 + i / 8 * 2 : 3;
  for (size_t rows = 1; rows <= 40; rows += rows < 3 ? 1 : 37) {
    cado_file(0);
    const char *path = test_bytes("m.sparse.bin", words, rows * 4 * sizeof *words);
    test_read_matrix(path, NULL, PRIME);
    assert_error(PL_BAD_INPUT, "over GF(2)");
    test_bytes("m.sparse.rw.bin", words, rows * sizeof *words);
    weights_file("m.sparse.cw.bin", 8);
    test_read_matrix(path, NULL, PRIME);
    assert_error(PL_BAD_INPUT, "over GF(2)");
  }
}

TEST(a_number_may_have_a_hundred_thousand_digits) {
  assert_entries(read_text(test_format("1 1 M\n1 1 -%0100000d\n0 0 0", 5)), 1, 1, (long[]){-5});
  for (int digits = 100001; digits < 1000000; digits *= 4) {
    read_text(test_format("1 1 M\n1 1 %0*d\n0 0 0", digits, 5));
    assert_error(PL_BAD_INPUT, "line 2: the value has more than 100000 digits");
  }
}

TEST(a_file_that_changes_size_after_opening_is_refused) {
  pl_matrix m;
  pl_field f;
  pl_matrix_open(&m, &f, test_file("a", "1 1 M\n0 0 0\n"), NULL, PRIME, NULL, &test_err);
  pl_block x = test_block(&f, 1, 1, (long[]){1});
  test_file("a", "9 9 M\n9 9 1\n0 0 0\n");
  pl_reference_submul(&test_host, &f, x, 0, &m, x);
  assert_error(PL_BAD_INPUT, "has changed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(one_matrix_in_every_text_form),
      CASE(symmetric_files_are_mirrored),
      CASE(bad_text_is_refused_with_its_line),
      CASE(cado_files_with_and_without_their_companions),
      CASE(bad_cado_files_are_refused_with_their_row),
      CASE(bad_sm_files_are_refused),
      CASE(a_factorisations_matrix_is_named_as_such),
      CASE(a_number_may_have_a_hundred_thousand_digits),
      CASE(a_file_that_changes_size_after_opening_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
