/* What the libFuzzer targets share. */
#ifndef PL_TESTS_FUZZ_H
#define PL_TESTS_FUZZ_H

#include "sparse/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes a file in a folder of this process's own, and returns its path. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* Aborts unless a failure has the status of bad input or of a lack of memory, and a message. */
void fuzz_judge(const pl_error *err);

/* Reads the source if it has opened; aborts on an entry outside its size. Then judges. */
void fuzz_scan(const pl_source *source, pl_error *err);

#endif
