#include "examples/edit-distance/distance.h"
#include "tests/examples/devices.h"

/* Wagner and Fischer's table, a row at a time. */
static uint64_t by_the_table(string a, string b) {
  size_t *row = pl_alloc(&pool, PL_HOST, b.length + 1, sizeof *row);
  for (size_t j = 0; j <= b.length; j++) row[j] = j;
  for (size_t i = 0; i < a.length; i++)
    for (size_t j = 0, corner = row[0]++; j < b.length; j++) {
      size_t changed = corner + (a.bytes[i] != b.bytes[j]);
      corner = row[j + 1];
      row[j + 1] = pl_min(changed, pl_min(row[j], corner) + 1);
    }
  return row[b.length];
}

static string draw(size_t length, size_t letters) {
  uint8_t *bytes = pl_alloc(&pool, PL_HOST, length, 1);
  for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)roll(letters);
  return (string){bytes, length};
}

static void check(string a, string b) {
  assert_int_equal(edit_distance(&device, a, b), by_the_table(a, b));
}

TEST(lengths_around_the_words_strips_and_tiles) {
  const size_t lengths[] = {0, 1, 7, 8, 9, 63, 64, 65, 255, 256, 257, 1024, 1025, 2047, 2048, 2049};
  for (size_t i = 0; i < PL_LENGTH(lengths); i++)
    for (size_t j = 0; j < PL_LENGTH(lengths); j++) {
      size_t letters = (size_t[]){1, 2, 4, 256}[roll(4)];
      check(draw(lengths[i], letters), draw(lengths[j], letters));
    }
}

TEST(long_strings) {
  check(draw(9001, 4), draw(6500, 4));
  check(draw(100, 256), draw(300000, 256));
}

TEST(a_text_and_its_edited_copy) {
  string a = draw(7000, 256);
  uint8_t *b = pl_alloc(&pool, PL_HOST, 2 * a.length, 1);
  size_t length = 0;
  for (size_t i = 0; i < a.length; i++) {
    if (!roll(50)) b[length++] = (uint8_t)roll(256);
    if (roll(50)) b[length++] = a.bytes[i];
  }
  check(a, (string){b, length});
  assert_int_equal(edit_distance(&device, a, a), 0);
}

/* More strips than a GPU runs at once. A piece of a string is as far from it as it is shorter. */
TEST(a_piece_of_a_huge_string) {
  string a = draw(device.is_gpu ? 30000000 : 1000000, 256), piece = {a.bytes + a.length - 900, 700};
  assert_int_equal(edit_distance(&device, a, piece), a.length - piece.length);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(lengths_around_the_words_strips_and_tiles),
      ON_DEVICE(long_strings),
      ON_DEVICE(a_text_and_its_edited_copy),
      ON_DEVICE(a_piece_of_a_huge_string),
  };
  return run_on_each_device(tests, PL_LENGTH(tests));
}
