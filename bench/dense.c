/* Updates and Gram matrices by each method, at the shapes of Zheltkov and Zamarashkin (2017). */
#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "bench/bench.h"
#include "cli/selftest/trial.h"
#include "field/integer.h"
#include "sparse/reference.h"

enum {
  PERIOD = 4099, /* a tall block repeats this many random rows: a prime, so that no tile does */
  SAMPLES = 32,  /* entries of each result that are checked */
  TALL = 1 << 21
};

typedef struct {
  size_t bits, rows, cols;
  double k40_naive, k40_winograd; /* the paper's times for an update, in seconds */
} cell;

static const cell paper_cells[] = {
    {512, TALL, 8, 0.28, 0.19},  {512, TALL, 16, 0.89, 0.60},  {512, 1024, 1024, 1.57, 0.91},
    {768, TALL, 8, 0.58, 0.63},  {768, TALL, 16, 2.00, 2.07},  {768, 1024, 1024, 3.67, 3.31},
    {1024, TALL, 8, 1.06, 1.07}, {1024, TALL, 16, 3.91, 3.57}, {1024, 1024, 1024, 7.16, 5.77}};

static const cell small_cells[] = {{512, 1024, 8, 0, 0}, {512, 48, 48, 0, 0}, {1024, 512, 8, 0, 0}};

static const char *const method_names[] = {
    [PL_NAIVE] = "naive", [PL_WINOGRAD] = "winograd", [PL_TENSOR] = "tensor"};

/* A block on the device, and the rows that it repeats. */
typedef struct {
  pl_block block, period;
} operand;

/* out = left·right, or leftᵀ·right if it is a Gram matrix. */
typedef struct {
  bench *b;
  const cell *cell;
  bool gram;
  pl_method method;
  pl_field field;
  pl_pool pool;
  operand left, right;
  pl_block out;
} product;

static operand random_operand(product *p, size_t rows, uint64_t index) {
  size_t cols = p->cell->cols, filled = pl_min(rows, PERIOD);
  operand x = {pl_block_alloc(&p->pool, PL_DEVICE, &p->field, rows, cols),
               pl_block_alloc(&p->pool, PL_HOST, &p->field, filled, cols)};
  if (!x.period.data) return x;
  pl_block_random(&p->field, x.period, 0, pl_random(p->b->context->options.seed, index));
  pl_block_copy(p->pool.device, x.block, x.period);
  for (; filled < rows; filled *= 2)
    pl_block_copy(p->pool.device, pl_block_rows(x.block, filled, 0),
                  pl_block_rows(x.block, 0, pl_min(filled, rows - filled)));
  return x;
}

static void prepare(product *p) {
  const cell *c = p->cell;
  trial_prime(&p->field, c->bits, 0); /* the largest */
  p->left = random_operand(p, c->rows, 0);
  p->right = random_operand(p, p->gram ? c->rows : c->cols, 1);
  p->out = pl_block_alloc(&p->pool, PL_DEVICE, &p->field, p->gram ? c->cols : c->rows, c->cols);
}

static void multiply(void *argument) {
  product *p = argument;
  const pl_backend *backend = p->b->context->backend;
  pl_block left = p->left.block, right = p->right.block;
  if (p->gram)
    backend->gram(p->pool.device, &p->field, p->out,
                  (pl_gram){.left = left, .right = right, .method = p->method});
  else
    backend->update(p->pool.device, &p->field, p->out,
                    (pl_update){.left = left, .right = right, .method = p->method});
}

/* One entry of the result, by GMP. */
static void expect(const product *p, pl_word *out, size_t row, size_t col) {
  const pl_field *f = &p->field;
  pl_block left = p->left.period, right = p->right.period;
  if (!p->gram) {
    pl_block as_column = {pl_at(left, row % PERIOD, 0), left.cols, 1, left.words};
    pl_reference_dot(f, out, as_column, 0, right, col);
    return;
  }
  size_t rest = p->cell->rows % PERIOD;
  mpz_t sum, view;
  mpz_init(sum);
  pl_reference_dot(f, out, pl_block_rows(left, 0, rest), row, pl_block_rows(right, 0, rest), col);
  mpz_set(sum, pl_field_view(f, view, out));
  if (p->cell->rows >= PERIOD) pl_reference_dot(f, out, left, row, right, col);
  mpz_addmul_ui(sum, pl_field_view(f, view, out), p->cell->rows / PERIOD);
  pl_field_set_mpz(f, out, sum);
  mpz_clear(sum);
}

/* Checks the last entry, and others at random. */
static bool is_correct(const product *p) {
  size_t entries = p->out.rows * p->out.cols, bytes = pl_field_bytes(&p->field);
  for (size_t s = 0; s < SAMPLES; s++) {
    size_t i = s ? pl_random(p->method, s) % entries : entries - 1;
    pl_word found[PL_MAX_WORDS], expected[PL_MAX_WORDS];
    pl_device_copy(p->pool.device, found, pl_at(p->out, 0, i), bytes);
    expect(p, expected, i / p->out.cols, i % p->out.cols);
    if (pl_device_wait(p->pool.device) || memcmp(found, expected, bytes) != 0) return false;
  }
  return true;
}

static double measure(product *p, pl_method method) {
  p->method = method;
  pl_block_zero_cols(p->pool.device, p->out, 0, p->out.cols);
  return bench_time(p->b, multiply, p);
}

static double gmp_seconds(const product *p) {
  pl_word entry[PL_MAX_WORDS];
  double start = pl_now();
  for (size_t i = 0; i < p->out.rows; i++)
    for (size_t j = 0; j < p->out.cols; j++) expect(p, entry, i, j);
  return pl_now() - start;
}

/* `naive_seconds` is 0 if that method has not been timed. */
static void set_baseline(bench_result *r, product *p, pl_method method, double naive_seconds) {
  const cell *c = p->cell;
  const char *name;
  if (p->b->small) {
    name = "GMP on one thread";
    r->baseline_seconds = gmp_seconds(p);
  } else if (p->gram) {
    name = "our naive method";
    r->baseline_seconds = naive_seconds > 0 ? naive_seconds : measure(p, PL_NAIVE);
  } else {
    bool naive = method == PL_NAIVE || (method == PL_TENSOR && c->k40_naive < c->k40_winograd);
    name = naive ? "the paper's K40, naive" : "the paper's K40, Winograd";
    r->baseline_seconds = naive ? c->k40_naive : c->k40_winograd;
  }
  snprintf(r->baseline, sizeof r->baseline, "%s", name);
}

/* The time of the method's multiplications alone, by the schoolbook rule. Wide updates on tensor
 * cores use residues instead, and pass it. */
static double floor_seconds(const cell *c, pl_method method) {
  double bit_products = (double)(c->rows * c->cols * c->cols) * (double)(c->bits * c->bits);
  if (method == PL_TENSOR) return bit_products / (8 * 8) / BENCH_TENSOR_CEILING;
  return bit_products / (32 * 32) / BENCH_MADC_CEILING / (method == PL_WINOGRAD ? 2 : 1);
}

static void run_cell(bench *b, const cell *c, bool gram) {
  product p = {.b = b, .cell = c, .gram = gram, .pool = {.device = &b->context->device}};
  double naive_seconds = 0;
  for (pl_method method = PL_NAIVE; method <= PL_TENSOR; method++) {
    bench_result r = {.floor_seconds = floor_seconds(c, method)};
    snprintf(r.name, sizeof r.name, "dense/%s/%s/%zu/%zux%zu", gram ? "gram" : "update",
             method_names[method], c->bits, c->rows, c->cols);
    if (!bench_wanted(b, r.name)) continue;
    if (!p.out.data) prepare(&p);
    if (!p.out.data) break;
    r.seconds = measure(&p, method);
    bool correct = is_correct(&p);
    if (method == PL_NAIVE) naive_seconds = r.seconds;
    set_baseline(&r, &p, method, naive_seconds);
    bench_record(b, &r, correct);
  }
  pl_pool_release(&p.pool);
}

void bench_dense(bench *b) {
  const cell *cells = b->small ? small_cells : paper_cells;
  size_t count = b->small ? PL_LENGTH(small_cells) : PL_LENGTH(paper_cells);
  for (size_t i = 0; i < count; i++) run_cell(b, &cells[i], false);
  for (size_t i = 0; i < count; i++)
    if (cells[i].rows > cells[i].cols) run_cell(b, &cells[i], true);
}
