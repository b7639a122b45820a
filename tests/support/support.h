/* What the tests share: cmocka, a seed, a scratch folder, and a CPU device. */
#ifndef PL_TESTS_SUPPORT_H
#define PL_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/util.h"
#include "field/block.h"
#include "field/integer.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Each test gets a clean error and an empty pool. */
#define CASE(name) cmocka_unit_test_setup_teardown(name, test_begin, test_end)
int test_begin(void **state);
int test_end(void **state);

extern pl_error test_err;
extern pl_device test_host;
extern pl_pool test_pool;

/* PL_SEED from the environment, or 1. */
uint64_t test_seed(void);

/* Text that lasts until the end of the test. It takes GMP's formats. */
char *test_format(const char *format, ...);

/* A path in a folder that is removed at exit; and a file there, with that content. */
const char *test_path(const char *name);
const char *test_file(const char *name, const char *text);
const char *test_bytes(const char *name, const void *bytes, size_t size);

pl_field test_field(const char *prime);

/* A block from its entries, row by row. */
pl_block test_block(const pl_field *f, size_t rows, size_t cols, const long *entries);

/* A copy in test_pool, once the device's queued work is done without an error. */
void *test_download(pl_device *from, const void *array, size_t bytes);

/* The whole of [A|S]. */
pl_block test_read_matrix(const char *path, const char *sm, const char *prime);

/* There has been no error, and the block has those entries. */
void assert_block(pl_block found, const char *prime, size_t rows, size_t cols, const long *entries);

/* The error has that status and contains that text. Clears it. */
void assert_error(pl_status status, const char *text);

#endif
