/* Random matrices and vectors, written in every untidy way at once, read back as they were. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/random.h"
#include "sparse/vectors.h"
#include "tests/support/support.h"

enum { ROUNDS = 120, MOST_LINES = 40 };

static const char *const primes[] = {"3", "65537", "2^64-59", "2**255-19", "2^1024-105"};

typedef struct {
  pl_stream random;
  const char *prime;
  pl_field f;
  pl_block expected;
  const char *newline;
  FILE *out;
  char *text;
  size_t length;
} sample;

static size_t below(sample *s, size_t bound) { return pl_stream_next(&s->random) % bound; }

#define ONE_OF(s, ...) \
  ((const char *[]){__VA_ARGS__})[below(s, PL_LENGTH(((const char *[]){__VA_ARGS__})))]

static void begin(sample *s, size_t round) {
  *s = (sample){.random = {.key = pl_random(test_seed(), round)},
                .prime = primes[round % PL_LENGTH(primes)]};
  s->f = test_field(s->prime);
  size_t rows = 2 + below(s, MOST_LINES), cols = 1 + below(s, MOST_LINES);
  s->expected = pl_block_alloc(&test_pool, PL_HOST, &s->f, rows, cols);
  s->newline = ONE_OF(s, "\n", "\r\n", "\r");
  s->out = open_memstream(&s->text, &s->length);
}

static void end_line(sample *s) {
  fprintf(s->out, "%s%s", ONE_OF(s, "", "", " ", "\t", " # remark"), s->newline);
  if (!below(s, 8)) fprintf(s->out, "%s%s", ONE_OF(s, "", "  ", "% 1 2 3"), s->newline);
  if (!below(s, 200)) fprintf(s->out, "%%%*s%s", (int)below(s, 100000), "", s->newline);
}

static const char *space(sample *s) { return ONE_OF(s, " ", " ", "\t", "   "); }

/* Prints a random integer, and adds it to that entry. */
static void put_value(sample *s, size_t row, size_t col) {
  static const size_t bits[] = {0, 1, 31, 32, 64, 1100};
  pl_word words[18], element[PL_MAX_WORDS];
  for (size_t i = 0; i < PL_LENGTH(words); i++) words[i] = pl_stream_next(&s->random);
  mpz_t value, view;
  mpz_init(value);
  mpz_tdiv_r_2exp(value, mpz_roinit_n(view, words, below(s, 2) ? 18 : -18),
                  bits[below(s, PL_LENGTH(bits))]);
  gmp_fprintf(s->out, "%s%Zd%s", mpz_sgn(value) < 0 ? "" : ONE_OF(s, "", "+"), value,
              ONE_OF(s, "", "", ".0", "e0", "00E-2"));
  pl_field_set_mpz(&s->f, element, value);
  pl_field_add(&s->f, pl_at(s->expected, row, col), pl_at(s->expected, row, col), element);
  mpz_clear(value);
}

/* Saves the text in some encoding, perhaps without its last newline, perhaps gzipped. */
static const char *save(sample *s) {
  fclose(s->out);
  if (below(s, 2) && pl_ends_with(s->text, s->newline)) s->length -= strlen(s->newline);
  const char *mark = ONE_OF(s, "", "", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"),
             *path = test_path("a");
  gzFile file = gzopen(path, ONE_OF(s, "w1", "wT"));
  gzputs(file, mark);
  for (size_t i = 0; i < s->length; i++) {
    if (*mark == '\xFE') gzputc(file, 0);
    gzputc(file, s->text[i]);
    if (*mark == '\xFF') gzputc(file, 0);
  }
  assert_int_equal(gzclose(file), Z_OK);
  free(s->text);
  return path;
}

static void assert_same(const sample *s, pl_block found) {
  if (test_err.status) fail_msg("%s", test_err.message);
  assert_int_equal(found.rows, s->expected.rows);
  assert_int_equal(found.cols, s->expected.cols);
  assert_memory_equal(found.data, s->expected.data, pl_block_bytes(found));
}

static pl_block load(const sample *s, const char *path) {
  return pl_vectors_load(&test_pool, &s->f, path,
                         (pl_vectors_wanted){s->expected.rows, "row", SIZE_MAX});
}

TEST(matrices) {
  for (size_t round = 0; round < ROUNDS; round++) {
    sample s;
    begin(&s, round);
    size_t rows = s.expected.rows, cols = s.expected.cols, count = below(&s, 2 * rows * cols);
    bool market = below(&s, 2);
    if (market) fprintf(s.out, "%%%%MatrixMarket matrix coordinate real general%s", s.newline);
    fprintf(s.out, "%zu%s%zu %s", rows, space(&s), cols, market ? test_format("%zu", count) : "M");
    end_line(&s);
    for (; count--; end_line(&s)) {
      size_t row = below(&s, rows), col = below(&s, cols);
      fprintf(s.out, "%s%zu%s%zu ", ONE_OF(&s, "", " ", "+"), row + 1, space(&s), col + 1);
      put_value(&s, row, col);
    }
    if (!market) fprintf(s.out, "0 0 0%s", s.newline);
    assert_same(&s, test_read_matrix(save(&s), NULL, s.prime));
  }
}

TEST(tables) {
  for (size_t round = 0; round < ROUNDS; round++) {
    sample s;
    begin(&s, round);
    const char *separator = ONE_OF(&s, " ", "\t", ",", ", ", ";");
    if (below(&s, 2))
      fprintf(s.out, "%s%s", ONE_OF(&s, "b1,b2", "Table 2", "3 vectors"), s.newline);
    for (size_t row = 0; row < s.expected.rows; row++, end_line(&s))
      for (size_t col = 0; col < s.expected.cols; col++) {
        if (col) fputs(separator, s.out);
        put_value(&s, row, col);
      }
    assert_same(&s, load(&s, save(&s)));
  }
}

TEST(results_in_both_formats) {
  for (size_t round = 0; round < ROUNDS; round++) {
    sample s;
    begin(&s, round);
    pl_block_random(&s.f, s.expected, 0, round);
    (round % 2 ? pl_vectors_print_market : pl_vectors_print)(s.out, &s.f, s.expected);
    assert_same(&s, load(&s, save(&s)));
  }
}

TEST(binary_matrices) {
  for (size_t round = 0; round < ROUNDS; round++) {
    sample s;
    begin(&s, round);
    fclose(s.out);
    free(s.text);
    const char *path = test_path("m.bin.gz");
    gzFile file = gzopen(path, ONE_OF(&s, "w1", "wT"));
    for (size_t row = 0; row < s.expected.rows; row++) {
      uint32_t weight = (uint32_t)below(&s, 6);
      gzwrite(file, &weight, sizeof weight);
      while (weight--) {
        int32_t pair[] = {(int32_t)below(&s, s.expected.cols),
                          (int32_t)below(&s, 7) - (round % 2 ? 3 : 0)};
        pl_word value[PL_MAX_WORDS], *sum = pl_at(s.expected, row, (size_t)pair[0]);
        pl_field_set_int(&s.f, value, pair[1]);
        pl_field_add(&s.f, sum, sum, value);
        gzwrite(file, pair, sizeof pair);
      }
    }
    gzclose(file);
    test_bytes("m.cw.bin", (uint32_t[MOST_LINES]){0}, s.expected.cols * sizeof(uint32_t));
    assert_same(&s, test_read_matrix(path, NULL, s.prime));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {CASE(matrices), CASE(tables), CASE(results_in_both_formats),
                                     CASE(binary_matrices)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
