#include "examples/trial-division/divide.h"
#include "tests/examples/devices.h"

static uint64_t prime_after(uint64_t n) {
  mpz_t z;
  mpz_init_set_ui(z, n);
  mpz_nextprime(z, z);
  n = mpz_get_ui(z);
  mpz_clear(z);
  return n;
}

static uint64_t of_bits(size_t bits) {
  return (pl_stream_next(&dice) | UINT64_C(1) << 63) >> (64 - bits);
}

TEST(the_test_without_a_division_agrees_with_one) {
  for (size_t i = 0; i < 1000000; i++) {
    uint32_t d = (uint32_t)of_bits(1 + roll(32)) | 1;
    uint64_t n = of_bits(1 + roll(64));
    if (i % 2) n = n - n % d + roll(2) * (UINT64_C(1) << roll(64));
    assert_int_equal(divides(d, n), n % d == 0);
  }
}

TEST(every_small_number) {
  for (uint64_t n = 2; n < 3000; n++) {
    uint64_t factor = 2;
    while (n % factor) factor++;
    assert_int_equal(smallest_factor(&device, n), factor);
  }
}

TEST(primes_squares_and_products_of_gmp_s_primes) {
  for (size_t bits = 3; bits <= (device.is_gpu ? 31U : 24U); bits++) {
    uint64_t p = prime_after(of_bits(bits)), q = prime_after(p), whole = prime_after(p * q);
    assert_int_equal(smallest_factor(&device, whole), whole);
    assert_int_equal(smallest_factor(&device, p * p), p);
    assert_int_equal(smallest_factor(&device, p * q), p);
    assert_int_equal(smallest_factor(&device, p * prime_after(UINT64_MAX / p - 2000)), p);
    if (bits <= 20) assert_int_equal(smallest_factor(&device, p * q * prime_after(q)), p);
  }
}

TEST(the_top_of_the_range) {
  const uint64_t root = 4294967291U, largest_prime = UINT64_MAX - 58;
  assert_int_equal(smallest_factor(&device, UINT64_MAX), 3);
  assert_int_equal(smallest_factor(&device, root * root), root);
  assert_int_equal(smallest_factor(&device, largest_prime), largest_prime);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(the_test_without_a_division_agrees_with_one),
      ON_DEVICE(every_small_number),
      ON_DEVICE(primes_squares_and_products_of_gmp_s_primes),
      ON_DEVICE(the_top_of_the_range),
  };
  return run_on_each_device(tests, PL_LENGTH(tests));
}
