/* Small systems of the kinds that break solvers, each on every grid and device. Most have fewer
 * rows than there are ranks. */
#include <string.h>

#include "cli/selftest/trial.h"
#include "tests/support/solver.h"

#define Q LARGE_PRIME
#define Q_PLUS_1 "170141183460469231731687303715884105758"
#define Q_LESS_1 "170141183460469231731687303715884105756"
#define HALF "85070591730234615865843651857942052879"

static const char *solved(problem p) {
  outcome o = run_everywhere(p);
  if (o.status) fail_msg("%s", o.text);
  return o.text;
}

static void assert_no_answer(problem p, const char *message) {
  outcome o = run_everywhere(p);
  assert_int_equal(o.status, PL_NO_ANSWER);
  assert_non_null(strstr(o.text, message));
}

static size_t dimension(const char *matrix, bool left) {
  return run_everywhere((problem){matrix, .left = left, .count = 9}).vectors;
}

TEST(a_single_equation) {
  solved((problem){"1 1", .rhs = "1"});
  solved((problem){"0 1 2", .rhs = "1"});
  assert_string_equal(solved((problem){"2", .rhs = "1"}), HALF);
  solved((problem){"13 27", .rhs = "52", .block = 8});
}

TEST(a_matrix_that_is_singular_only_mod_q) {
  solved((problem){"1 1; 1 " Q_PLUS_1, .rhs = "2; 2"});
  assert_no_answer((problem){"1 1; 1 " Q_PLUS_1, .rhs = "1; 2"}, "inconsistent");
  assert_no_answer((problem){"1 1; 1 " Q_PLUS_1, .rhs = "2 1; 2 2"}, "right-hand side 2");
  assert_string_equal(solved((problem){.matrix = "1 1; 1 " Q_PLUS_1}), "1; " Q_LESS_1);
}

TEST(vectors_that_are_orthogonal_to_themselves) {
  mpz_t q, i, exponent;
  mpz_inits(q, i, exponent, NULL);
  mpz_set_str(q, Q, 10);
  mpz_tdiv_q_2exp(exponent, q, 2);
  mpz_set_ui(i, 2); /* not a square, as q is 5 mod 8 */
  mpz_powm(i, i, exponent, q);
  const char *column = test_format("1; %Zd", i), *row = test_format("1 %Zd", i);
  mpz_powm_ui(i, i, 2, q);
  assert_string_equal(test_format("%Zd", i), Q_LESS_1);
  mpz_clears(q, i, exponent, NULL);

  assert_no_answer((problem){.matrix = column}, "the kernel is {0}");
  assert_int_equal(dimension(row, false), 1);
  assert_string_equal(solved((problem){column, .rhs = column}), "1");
  solved((problem){row, .rhs = "5"});
}

TEST(entries_of_every_size) {
  const char *matrix =
      "0 " Q " -" Q " 2147483648 2147483647 -2147483648;"
      "9223372036854775808 0 " Q " 18446744073709551616 1 -2147483649;"
      "-1606938044258990275541962092341162602522202993782792835301376 1 -" Q " 0 4294967296 7";
  assert_int_equal(dimension(matrix, false), 3);
  solved((problem){matrix, .rhs = "1; -18446744073709551616; " Q});
  assert_no_answer((problem){.matrix = matrix, .left = true}, "{0}");
  assert_int_equal(dimension(Q " 0; 0 -" Q, false), 2);
}

/* p − 1 is kept as −1, so the second row has the largest value that stays full-size. */
TEST(long_rows_of_the_largest_values) {
  enum { LENGTH = 600 };
  for (size_t bits = 64; bits <= PL_MAX_BITS; bits += 64) {
    pl_field f;
    trial_prime(&f, pl_ceil_div(bits, 128) * 128, bits % 128 ? 4 : 0);
    assert_int_equal(f.bits, bits);
    mpz_t view, value;
    mpz_init(value);
    mpz_srcptr p = pl_field_view(&f, view, f.p);
    char *matrix = pl_alloc(&test_pool, PL_HOST, 2 * LENGTH + 1, bits / 3 + 4), *end = matrix;
    for (size_t k = 0; k < (size_t)2 * LENGTH; k++) {
      mpz_sub_ui(value, p, k < LENGTH ? 1 : (UINT64_C(1) << 31) + k);
      end += gmp_sprintf(end, "%s%Zd", k == LENGTH ? ";" : " ", value);
    }
    const char *rhs = test_format("%Zd; %Zd", value, value);
    mpz_clear(value);
    solved((problem){matrix, rhs, .prime = test_format("%Zd", p)});
  }
}

TEST(the_empty_matrix) {
  assert_no_answer((problem){.matrix = ""}, "{0}");
  assert_string_equal(solved((problem){"", .rhs = ""}), "");
}

TEST(the_zero_matrix) {
  assert_int_equal(dimension("0 0 0; 0 0 0", false), 3);
  assert_int_equal(dimension("0 0 0; 0 0 0", true), 2);
  assert_string_equal(solved((problem){"0 0; 0 0", .rhs = "0; 0"}), "0; 0");
  assert_no_answer((problem){"0 0; 0 0", .rhs = "0; 1"}, "inconsistent");
}

TEST(the_identity) {
  const char *identity = "1 0 0 0; 0 1 0 0; 0 0 1 0; 0 0 0 1";
  assert_no_answer((problem){.matrix = identity, .count = 3}, "{0}");
  assert_string_equal(solved((problem){identity, .rhs = "4 0; 3 0; 2 0; 1 5"}),
                      "4 0; 3 0; 2 0; 1 5");
}

TEST(empty_rows_and_columns) {
  const char *matrix = "0 0 0 0; 0 2 0 0; 0 0 0 0; 0 1 3 0; 0 0 0 0";
  assert_int_equal(dimension(matrix, false), 2);
  assert_int_equal(dimension(matrix, true), 3);
  assert_string_equal(solved((problem){matrix, .rhs = "0; 4; 0; 5; 0"}), "0; 2; 1; 0");
  assert_no_answer((problem){matrix, .rhs = "0; 4; 0; 5; 1"}, "inconsistent");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_single_equation),
      CASE(a_matrix_that_is_singular_only_mod_q),
      CASE(vectors_that_are_orthogonal_to_themselves),
      CASE(entries_of_every_size),
      CASE(long_rows_of_the_largest_values),
      CASE(the_empty_matrix),
      CASE(the_zero_matrix),
      CASE(the_identity),
      CASE(empty_rows_and_columns),
  };
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
