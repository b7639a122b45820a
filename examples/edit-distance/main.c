#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "examples/edit-distance/distance.h"

static const char help[] =
    "Usage: edit-distance FILE1 FILE2\n\n"
    "Prints the fewest insertions, deletions and changes of bytes from one file to the other.\n\n";

static string read_file(example *e, pl_list *bytes, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) pl_fail_errno(&e->err, PL_BAD_INPUT, path, "open");
  while (file && !feof(file) && !example_require_memory(e, 4 * (double)bytes->count, 0) &&
         !pl_list_grow(bytes, 1, &e->host)) {
    bytes->count +=
        fread((char *)bytes->items + bytes->count, 1, bytes->capacity - bytes->count, file);
    if (ferror(file)) pl_fail_errno(&e->err, PL_BAD_INPUT, path, "read");
  }
  if (file) fclose(file);
  return (string){bytes->items, bytes->count};
}

static void run(example *e) {
  pl_list first = {0}, second = {0};
  string a = read_file(e, &first, e->operands[0]), b = read_file(e, &second, e->operands[1]);
  uint64_t distance = edit_distance(&e->device, a, b);
  if (!e->err.status) printf("%" PRIu64 "\n", distance);
  free(first.items);
  free(second.items);
}

typedef struct {
  pl_device *device;
  string a, b;
  uint64_t distance;
} job;

static void work(void *argument) {
  job *j = argument;
  j->distance = edit_distance(j->device, j->a, j->b);
}

static string draw(example *e, size_t length, uint64_t key) {
  uint8_t *bytes = pl_alloc(&e->pool, PL_HOST, length, 1);
  for (size_t i = 0; bytes && i < length; i++) bytes[i] = (uint8_t)('a' + pl_random(key, i) % 26);
  return (string){bytes, length};
}

/* The times include the copies to and from a GPU. */
static void bench(example *e) {
  const size_t lengths[] = {4096, 14336, e->device.is_gpu ? 1000000 : 50000};
  printf("%8s %12s %12s %9s\n", "bytes", "device, ms", "CPU, ms", "speed-up");
  for (size_t i = 0; i < PL_LENGTH(lengths) && !e->err.status; i++) {
    job j = {&e->device, draw(e, lengths[i], 1), draw(e, lengths[i], 2), 0},
        twin = {&e->host, j.a, j.b, 0};
    double seconds = pl_time(j.device, work, &j), on_cpu = pl_time(twin.device, work, &twin);
    if (j.distance != twin.distance) pl_fail(&e->err, PL_WRONG, "the distances differ");
    printf("%8zu %12.3f %12.3f %8.1fx\n", lengths[i], 1e3 * seconds, 1e3 * on_cpu,
           on_cpu / seconds);
  }
}

int main(int argc, char **argv) {
  return example_main(&(example_program){"edit-distance", help, NULL, 2, run, bench}, argc, argv);
}
