#include <string.h>

#include "field/prime.h"
#include "tests/support/support.h"

TEST(every_spelling_gives_the_same_prime) {
  const char *spellings[] = {
      "65537",      "0x10001",
      "2^16+1",     " 2**16 + 1 ",
      "2^2^2^2+1",  "(2^17+2)/2",
      "3*21846-1",  "65540-2-1",
      "+1+2*32768", test_format("@%s", test_file("p", "\xEF\xBB\xBF# F4\r\n2^16+1 # prime\r\n"))};
  for (size_t i = 0; i < PL_LENGTH(spellings); i++) {
    pl_field f = test_field(spellings[i]);
    assert_int_equal(f.p[0], 65537);
    assert_int_equal(f.bits, 17);
  }
}

TEST(the_width_goes_in_steps_of_128_bits) {
  assert_int_equal(test_field("3").words, 2);
  assert_int_equal(test_field("2^128-159").words, 2);
  assert_int_equal(test_field("2^128+51").words, 4);
  assert_int_equal(test_field("2^1024-105").words, 16);
}

TEST(bad_primes_are_refused_with_the_cause) {
  static const char *const cases[][2] = {
      {"65536", "not prime"},
      {"3215031751", "not prime"}, /* a strong pseudoprime to the bases 2, 3, 5 and 7 */
      {"0", "not prime"},
      {"1", "not prime"},
      {"0-7", "not prime"},
      {"2", "must be odd"},
      {"2^1024+643", "below 2^1024"},
      {"9^9^9^9", "far above"},
      {"2^(0-1)", "negative exponent"},
      {"7/2", "not exact"},
      {"7/0", "not exact"},
      {"", "character 1: expected a number"},
      {"2^", "character 3: expected a number"},
      {"(7", "expected ')'"},
      {"7 7", "character 3: expected one of"},
      {"1e9", "character 2"},
      {"@/no/such/file", "/no/such/file: cannot open"},
  };
  pl_field f;
  for (size_t i = 0; i < PL_LENGTH(cases); i++) {
    pl_field_parse(&f, cases[i][0], &test_err);
    assert_error(PL_BAD_INPUT, cases[i][1]);
  }
  char deep[6000] = {0};
  pl_field_parse(&f, memset(deep, '(', 4000), &test_err);
  assert_error(PL_BAD_INPUT, "too deeply nested");
  pl_field_parse(&f, memset(deep, '1', 5000), &test_err);
  assert_error(PL_BAD_INPUT, "longer than");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(every_spelling_gives_the_same_prime),
      CASE(the_width_goes_in_steps_of_128_bits),
      CASE(bad_primes_are_refused_with_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
