/* The reader of vectors: the forms that it takes, and those that it must not guess at. */
#include "sparse/vectors.h"
#include "tests/support/support.h"

#define PRIME "1000003"

static pl_block read_vectors(const char *text, size_t rows) {
  pl_field f = test_field(PRIME);
  return pl_vectors_load(&test_pool, &f, test_file("b", text),
                         (pl_vectors_wanted){rows, "equation", 100});
}

static void assert_forms(const char *const *forms, size_t rows, size_t cols, const long *entries) {
  for (; *forms; forms++) assert_block(read_vectors(*forms, rows), PRIME, rows, cols, entries);
}

TEST(one_vector_in_every_form) {
  static const char *const forms[] = {
      "2\n-1\n1000\n",
      "\xEF\xBB\xBF+2\r\n\r\n -1.0\t\r\n1e3",
      "2\r-1\r1000\r",
      "2 -1 1000",
      "2, -1, 1000\n",
      "Right-hand side 1 (mod p)\n---\n\"b\"\n\"2\"\n\"-1\"\n\"1000\"\n",
      "# note\n2 % first\n-1\n1000\n",
      "2,\n-1,\n,\n1000,\n",
      "3 1\n2\n-1\n1000\n",
      "3 1 1000003\n2\n1000002\n1000",
      "(2, -1, 1000)\n",
      "b = vector([2, -1, 1000])",
      "[   2]\n[  -1]\n[1000]\n", /* Sage */
      "(   2   -1\n 10\\\n    00)\n",
      "b := [ 2, -1, 1000 ];", /* Magma */
      "[2, -1, 1000]~",
      "[2; -1; 1000]",
      "[Mod(2, 1000003), Mod(-1, 1000003), 1000]~", /* PARI */
      "%%MatrixMarket matrix array integer general\n1 3\n2\n-1\n1000\n",
      "%%MatrixMarket matrix coordinate integer general\n3 1 4\n3 1 1\n1 1 2\n2 1 -1\n3 1 999\n",
      NULL};
  assert_forms(forms, 3, 1, (long[]){2, -1, 1000});
}

TEST(several_vectors_in_every_form) {
  static const char *const forms[] = {
      "2 3 5\n-1 0 7",
      "2 3 1000003\n2 3 5\n1000002 0 7\n",
      "a,b,c\n2,3,5\n-1, 0, 7\n",
      "a;b;c\n2;3;5\n-1;0;7;\n",
      "[ 2  3  5]\n\n[-1  0  7]\n",
      "[2, 3, 5; -1, 0, 7]",
      "[[2, 3, 5], [-1, 0, 7]]",
      "[[2, -1], [3, 0], [5, 7]]",
      "[\n(2, -1),\n(3, 0),\n(5, 7)\n]",
      "%%MatrixMarket matrix array integer general\n2 3\n2\n-1\n3\n0\n5\n7\n",
      NULL};
  assert_forms(forms, 2, 3, (long[]){2, 3, 5, -1, 0, 7});
  assert_forms((const char *[]){"1 3 5\n1 1 1\n", NULL}, 2, 3, (long[]){1, 3, 5, 1, 1, 1});
}

TEST(the_notation_settles_a_square) {
  static const char *const forms[] = {"1 2\n3 4",
                                      "[1 2]\n[3 4]",
                                      "[1, 2; 3, 4]",
                                      "[(1, 3), (2, 4)]",
                                      "(1 3)\n(2 4)",
                                      "[[1, 3]~, [2, 4]~]",
                                      NULL};
  assert_forms(forms, 2, 2, (long[]){1, 2, 3, 4});
}

TEST(a_line_may_be_longer_than_any_number) {
  enum { ROWS = 200000 };
  char *text = test_format("[%0*d]", 2 * ROWS - 1, 5);
  for (size_t i = 2; i < 2 * ROWS; i += 2) text[i] = ',';
  pl_block b = read_vectors(text, ROWS);
  assert_int_equal(test_err.status, PL_OK);
  assert_block(pl_block_rows(b, ROWS - 2, 2), PRIME, 2, 1, (long[]){0, 5});
}

TEST(bad_vectors_are_refused) {
  static const char *const cases[][2] = {
      {"1\n2\n3\n", "b: 3 rows, but the system has 2 equations"},
      {"1 2\n3 4\n5 6\n7 8\n9 0\n", "b: 5 rows, but"},
      {"(1, 2, 3)", "b: 3 rows, but the system has 2 equations"},
      {"1 2\n3\n", "b: line 2: 1 value, but a row has 2"},
      {"1 5 3\n4 5\n", "b: line 2: 2 values, but a row has 3"},
      {"1\nx\n", "b: line 2: the value 'x' is not a number"},
      {"1.5\n2\n", "b: line 1: the value '1.5' is not a whole number"},
      {"50%\n2\n", "b: line 1: the value '50%' is not a number"},
      {"NaN\n2\n", "line 1 has a word in it"},
      {"", "b: the file holds no vector"},
      {"2 1 65537\n4\n5\n", "b: line 1: the header's prime 65537 differs"},
      {"3 1 1000003\n4\n5\n", "2 rows, but the header gives another number"},
      {"1,,2\n3,,4\n", "b: line 1: an empty field"},
      {"1,0;2,0\n3,0;4,0\n", "b: line 1: both ',' and ';' separate values"},
      {"1,000 2\n3,000 4\n", "b: line 1: both ',' and ' ' separate values"},
      {",b\n0,5\n1,6\n", "b: line 1: a column has no name"},
      {"[1, 2", "b: line 1: the file ends before ']'"},
      {"[1, 2)", "b: line 1: ')' closes no bracket"},
      {"[1]\n2", "b: line 2: a number outside the brackets"},
      {"[Mod(1, 7), 2]", "b: line 1: the modulus 7 differs"},
      {"[[1, 2], [3, 4]]", "could be rows or vectors"},
  };
  for (size_t i = 0; i < PL_LENGTH(cases); i++) {
    read_vectors(cases[i][0], 2);
    assert_error(PL_BAD_INPUT, cases[i][1]);
  }
  read_vectors("%%MatrixMarket matrix coordinate integer general\n2 4000000000 0\n", 2);
  assert_error(PL_FAILED, "b: out of memory: 2 x 4000000000");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(one_vector_in_every_form),      CASE(several_vectors_in_every_form),
      CASE(the_notation_settles_a_square), CASE(a_line_may_be_longer_than_any_number),
      CASE(bad_vectors_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
