#include <omp.h>
#include <string.h>

#include "planczos/walsh.h"
#include "primitives/queue.h"
#include "tests/support/support.h"

static void assert_message(const pl_queue *queue, const char *text) {
  if (!strstr(pl_queue_message(queue), text))
    fail_msg("expected \"%s\", but got \"%s\"", text, pl_queue_message(queue));
}

TEST(a_cpu_queue_has_the_threads_that_were_asked_for) {
  for (int threads = 0; threads <= 3; threads += 3) {
    pl_queue *queue;
    assert_int_equal(pl_queue_create_cpu(&queue, threads), PL_OK);
    assert_int_equal(queue->device->threads, threads ? threads : omp_get_max_threads());
    assert_int_equal(pl_queue_wait(queue), PL_OK);
    pl_queue_free(queue);
  }
}

TEST(a_queue_that_failed_has_a_message_and_can_be_freed) {
  pl_queue *queue;
  assert_int_equal(pl_queue_create_cpu(&queue, -1), PL_BAD_INPUT);
  assert_message(queue, "cannot use -1 threads");
  pl_queue_free(queue);
  assert_int_equal(pl_queue_create_gpu(&queue, 4096, NULL), PL_FAILED);
  assert_message(queue, "GPU 4096");
  pl_queue_free(queue);
  assert_message(NULL, "out of memory");
  pl_queue_free(NULL);
}

TEST(the_message_is_that_of_the_latest_call) {
  pl_queue *queue;
  int32_t row[2] = {1, 2};
  assert_int_equal(pl_queue_create_cpu(&queue, 1), PL_OK);
  assert_int_equal(pl_walsh(queue, PL_WALSH_FORWARD, PL_WALSH_INT32, row, 3, 1), PL_BAD_INPUT);
  assert_int_equal(pl_walsh(queue, PL_WALSH_FORWARD, PL_WALSH_INT32, row, 5, 1), PL_BAD_INPUT);
  assert_message(queue, "length 5");
  assert_int_equal(pl_walsh(queue, PL_WALSH_FORWARD, PL_WALSH_INT32, row, 2, 1), PL_OK);
  assert_string_equal(pl_queue_message(queue), "");
  pl_queue_free(queue);
}

typedef struct {
  pl_queue *queue;
  int32_t *row;
} job;

static void transform(void *argument) {
  const job *j = argument;
  assert_int_equal(pl_walsh(j->queue, PL_WALSH_FORWARD, PL_WALSH_INT32, j->row, 2, 1), PL_OK);
}

/* The caller records the second call on its stream, and replays that for the third. */
TEST(work_goes_on_the_callers_stream_which_outlives_the_queue) {
  pl_device caller;
  assert_int_equal(pl_device_open_gpu(&caller, 0, 1, &test_err), PL_OK);
  pl_pool pool = {.device = &caller};
  int32_t row[2] = {5, 3};
  job j = {.row = pl_upload(&pool, row, 2, sizeof *row)};
  assert_int_equal(pl_queue_create_gpu(&j.queue, 0, caller.stream), PL_OK);
  pl_recording recording = {0};
  for (int i = 0; i < 3; i++) pl_device_repeat(&caller, &recording, transform, &j);
  assert_int_equal(pl_queue_wait(j.queue), PL_OK);
  pl_queue_free(j.queue);
  pl_device_copy(&caller, row, j.row, sizeof row);
  assert_int_equal(pl_device_wait(&caller), PL_OK);
  assert_memory_equal(row, ((int32_t[]){16, 4}), sizeof row);
  pl_device_forget(&caller, &recording);
  pl_pool_release(&pool);
  pl_device_close(&caller);
}

/* The copy on the GPU is refused before the array is read. */
TEST(a_gpu_queue_survives_running_out_of_memory) {
  pl_queue *queue;
  int32_t row[2] = {5, 3};
  assert_int_equal(pl_queue_create_gpu(&queue, 0, NULL), PL_OK);
  const size_t too_many = queue->device->memory_bytes;
  assert_int_equal(pl_walsh_host(queue, 0, PL_WALSH_INT32, row, 2, too_many), PL_FAILED);
  assert_message(queue, "out of device memory");
  assert_int_equal(pl_walsh_host(queue, 0, PL_WALSH_INT32, row, 2, 1), PL_OK);
  assert_memory_equal(row, ((int32_t[]){8, 2}), sizeof row);
  pl_queue_free(queue);
}

int main(void) {
  const struct CMUnitTest anywhere[] = {
      CASE(a_cpu_queue_has_the_threads_that_were_asked_for),
      CASE(a_queue_that_failed_has_a_message_and_can_be_freed),
      CASE(the_message_is_that_of_the_latest_call),
  };
  const struct CMUnitTest on_a_gpu[] = {
      CASE(work_goes_on_the_callers_stream_which_outlives_the_queue),
      CASE(a_gpu_queue_survives_running_out_of_memory),
  };
  const char *why;
  int failures = cmocka_run_group_tests(anywhere, NULL, NULL);
  if (pl_gpu_count(&why)) return failures + cmocka_run_group_tests(on_a_gpu, NULL, NULL);
  printf("ok - the tests on a GPU # SKIP %s\n", why);
  return failures;
}
