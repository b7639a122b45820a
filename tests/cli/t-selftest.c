/* The selftest's checks can fail: each is shown a back end that gets one bit wrong. */
#include "cli/selftest/trial.h"
#include "gpu_dense/lu_kernels.h"
#include "sparse/plan.h"
#include "tests/support/support.h"

static void spoil(pl_block out) {
  if (out.rows && out.cols) *pl_at(out, out.rows - 1, out.cols - 1) ^= 1;
}

static void bad_scale(pl_device *d, const pl_field *f, pl_block out, pl_block in,
                      const uint32_t *diagonal) {
  pl_vector_scale_cpu(d, f, out, in, diagonal);
  spoil(out);
}

static void bad_sum(pl_device *d, const pl_field *f, pl_block out, pl_block parts) {
  pl_vector_sum_cpu(d, f, out, parts);
  spoil(out);
}

static void bad_update(pl_device *d, const pl_field *f, pl_block out, pl_update update) {
  pl_dense_update_cpu(d, f, out, update);
  spoil(out);
}

static void bad_gram(pl_device *d, const pl_field *f, pl_block out, pl_gram gram) {
  pl_dense_gram_cpu(d, f, out, gram);
  spoil(out);
}

static void bad_finish(const pl_lu *lu) {
  pl_lu_cpu.finish(lu);
  spoil(lu->factors);
}

static void bad_substitute(const pl_lu *lu, pl_block x, pl_block b) {
  pl_lu_cpu.substitute(lu, x, b);
  spoil(x);
}

static void bad_mul(pl_device *d, const pl_field *f, pl_product *product, pl_direction direction,
                    pl_block out, pl_block in, const uint32_t *diagonal, pl_range preset) {
  pl_sparse_mul_cpu(d, f, product, direction, out, in, diagonal, preset);
  spoil(out);
}

static bool passes(check_fn *check, const pl_backend *backend) {
  pl_context context = {0};
  pl_device_open_cpu(&context.host, 1, &context.err);
  trial t = {
      &context, backend, test_field("2^255-19"), {.device = &context.host}, {.key = test_seed()},
      false};
  bool good = check(&t);
  assert_int_equal(context.err.status, PL_OK);
  pl_pool_release(&t.pool);
  pl_device_close(&context.host);
  return good;
}

TEST(every_kernel_check_notices_one_wrong_bit) {
  const pl_backend *good = pl_backend_of(&test_host);
  pl_backend bad = *good;
  bad.scale = bad_scale, bad.sum = bad_sum, bad.update = bad_update, bad.gram = bad_gram,
  bad.mul = bad_mul;
  bad.lu = &(pl_lu_kernels){pl_lu_cpu.look, pl_lu_cpu.eliminate, bad_finish, bad_substitute};
  check_fn *const checks[] = {check_scale,
                              check_sum,
                              check_update_naive,
                              check_update_winograd,
                              check_update_tensor,
                              check_gram_naive,
                              check_gram_winograd,
                              check_gram_tensor,
                              check_forward,
                              check_transposed,
                              check_lu,
                              check_lu_inverse,
                              check_lu_solve};
  for (size_t i = 0; i < PL_LENGTH(checks); i++) {
    assert_true(passes(checks[i], good));
    assert_false(passes(checks[i], &bad));
  }
}

static struct { bool sources, lines, nothing, near, far, wide; } reached;

static pl_product *planning_layout(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                   size_t width) {
  pl_plan plan;
  pool->device->resident_threads = 1;
  assert_int_equal(pl_plan_make(&plan, pool, strip, PL_FORWARD, width * pl_field_bytes(f)), PL_OK);
  reached.sources |= plan.slot_of != NULL;
  reached.lines |= plan.region[PL_STAGED].bands > 1;
  reached.nothing |= !plan.region[PL_STAGED].lines;
  reached.near |= plan.region[PL_NEAR].bands > 1;
  reached.far |= plan.region[PL_FAR].lines;
  reached.wide |= plan.region[PL_WIDE].lines;
  return pl_sparse_layout_cpu(pool, f, strip, width);
}

TEST(the_sparse_check_reaches_every_region_of_the_gpu_layout) {
  pl_backend planning = *pl_backend_of(&test_host);
  planning.layout = planning_layout;
  assert_true(passes(check_forward, &planning));
  assert_true(reached.sources && reached.lines && reached.nothing);
  assert_true(reached.near && reached.far && reached.wide);
}

int main(void) {
  const struct CMUnitTest tests[] = {CASE(every_kernel_check_notices_one_wrong_bit),
                                     CASE(the_sparse_check_reaches_every_region_of_the_gpu_layout)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
