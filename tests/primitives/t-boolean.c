#include "tests/primitives/places.h"

static trial *const t = &here.trial;

/* In GF(2)[x]/(x⁸ + x⁴ + x³ + x + 1). */
static unsigned times(unsigned a, unsigned b) {
  unsigned product = 0;
  for (; b; b >>= 1, a = a << 1 ^ (a & 0x80 ? 0x11b : 0))
    if (b & 1) product ^= a;
  return product;
}

/* The inverse x^254, then the affine map. */
static uint32_t aes(unsigned x) {
  unsigned inverse = 1;
  for (int i = 0; i < 254; i++) inverse = times(inverse, x);
  const unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
  return (spread ^ spread >> 8 ^ 0x63) & 0xff;
}

static uint32_t sbox_nonlinearity(const uint32_t *sbox, size_t length, unsigned bits) {
  uint32_t found;
  assert_int_equal(pl_walsh_sbox_nonlinearity_host(here.queue, &found, sbox, length, bits), PL_OK);
  return found;
}

TEST(the_sbox_of_aes_has_nonlinearity_112) {
  uint32_t sbox[256];
  for (unsigned x = 0; x < 256; x++) sbox[x] = aes(x);
  assert_int_equal(sbox[0x53], 0xed);
  assert_int_equal(sbox_nonlinearity(sbox, 256, 8), 112);
  assert_int_equal(sbox_nonlinearity(sbox, 256, 9), 0); /* component 256 is constant */
}

TEST(bent_and_affine_functions_are_the_extremes) {
  enum { LENGTH = 1 << 10 };
  uint8_t tables[3][LENGTH];
  for (unsigned x = 0; x < LENGTH; x++) {
    tables[0][x] = (uint8_t)__builtin_parity(x & x >> 5);
    tables[1][x] = (uint8_t)!__builtin_parity(x & 0x2b5);
    tables[2][x] = x == 77 ? '1' : '0';
  }
  uint32_t found[3];
  assert_int_equal(pl_walsh_nonlinearity_host(here.queue, found, *tables, LENGTH, 3), PL_OK);
  assert_memory_equal(found, ((uint32_t[]){512 - 16, 0, 1}), sizeof found);
  int32_t spectrum[LENGTH];
  assert_int_equal(pl_walsh_spectrum_host(here.queue, spectrum, tables[1], LENGTH, 1), PL_OK);
  for (unsigned u = 0; u < LENGTH; u++) assert_int_equal(spectrum[u], u == 0x2b5 ? -LENGTH : 0);
}

TEST(random_tables_and_sboxes) {
  for (unsigned n = 0; n <= 16; n += 1 + n / 4) {
    expect(case_tables(t, (pl_shape){pl_power(n), 3}), "tables of 2^%u", n);
    expect(case_sbox(t, pl_power(n), 9 - n / 2), "an S-box of 2^%u", n);
  }
}

/* Every component is far from affine but one, which falls in the first, a middle or the last group
 * of spectra. The emulator would take long, and the groups are not its code. */
TEST(a_weak_component_is_found_in_any_group) {
  const size_t length = by_place(1 << 14, 64, 1 << 16);
  const unsigned bits = (unsigned)by_place(10, 3, 10);
  uint32_t *sbox = pl_alloc(&test_pool, PL_HOST, length, sizeof *sbox);
  const uint32_t weak[] = {1, (1U << (bits - 1)) + 1, (1U << bits) - 1};
  for (size_t i = 0; i < PL_LENGTH(weak); i++) {
    for (size_t x = 0; x < length; x++) {
      sbox[x] = (uint32_t)pl_stream_next(&t->random);
      sbox[x] ^= (uint32_t)(__builtin_parity(sbox[x] & weak[i]) ^ (x < 3));
    }
    assert_int_equal(sbox_nonlinearity(sbox, length, bits), 3);
  }
  expect(case_tables(t, (pl_shape){length, by_place(257, 5, 257)}), "more than a group of tables");
}

TEST(components_are_counted_from_any_first) {
  const uint32_t sbox[] = {0, UINT32_C(1) << 31};
  int32_t spectra[4];
  assert_false(pl_walsh_sbox_spectrum_host(here.queue, spectra, sbox, 2, INT32_MAX, 2));
  assert_memory_equal(spectra, ((int32_t[]){2, 0, /**/ 0, 2}), sizeof spectra);
  assert_refused(pl_walsh_sbox_spectrum_host(here.queue, spectra, sbox, 2, UINT32_MAX, 2),
                 PL_BAD_INPUT, "no component beyond");
}

TEST(bad_sizes_and_a_lack_of_memory_are_statuses) {
  uint32_t out, sbox[4] = {0};
  const uint8_t table[4] = {0};
  assert_refused(pl_walsh_nonlinearity_host(here.queue, &out, table, 3, 1), PL_BAD_INPUT, "length");
  assert_refused(pl_walsh_sbox_nonlinearity_host(here.queue, &out, sbox, 4, 0), PL_BAD_INPUT,
                 "1 to 32 output bits, not 0");
  assert_refused(pl_walsh_sbox_nonlinearity_host(here.queue, &out, sbox, 4, 33), PL_BAD_INPUT,
                 "not 33");
  starve(true);
  assert_refused(pl_walsh_nonlinearity_host(here.queue, &out, table, 4, 1), PL_FAILED, "memory");
  assert_refused(pl_walsh_sbox_nonlinearity(here.queue, &out, sbox, 4, 2), PL_FAILED, "memory");
  starve(false);
  assert_int_equal(sbox_nonlinearity(sbox, 4, 2), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      PLACED(the_sbox_of_aes_has_nonlinearity_112),
      PLACED(bent_and_affine_functions_are_the_extremes),
      PLACED(random_tables_and_sboxes),
      PLACED(a_weak_component_is_found_in_any_group),
      PLACED(components_are_counted_from_any_first),
      PLACED(bad_sizes_and_a_lack_of_memory_are_statuses),
  };
  return run_in_each_place(tests, PL_LENGTH(tests));
}
