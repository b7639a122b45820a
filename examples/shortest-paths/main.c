#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "examples/shortest-paths/distances.h"
#include "sparse/files.h"

static const char help[] =
    "Usage: shortest-paths GRAPH.mtx [--from A --to B]\n\n"
    "Entry (i, j) of the file is the weight of an edge from i to j, which may be 0 or negative.\n"
    "Prints a line of distances from each vertex, with 'inf' where there is no path.\n"
    "A negative cycle gives exit 3.\n\n"
    "  --from A, --to B    print just that distance and a path; vertices count from 1\n";

static const char *from_text, *to_text;

typedef struct {
  graph g;
  const char *path;
  pl_error *err;
} reader;

static void add_edge(const reader *in, uint32_t from, uint32_t to, int64_t weight) {
  int64_t *sum = &in->g.weight[from * in->g.vertices + to];
  if (__builtin_add_overflow(*sum == NO_EDGE ? 0 : *sum, weight, sum) || *sum > FAR_64 ||
      *sum < -FAR_64)
    pl_fail(in->err, PL_BAD_INPUT,
            "%s: overflow: the edge from %" PRIu32 " to %" PRIu32 " has a weight beyond 2^62",
            in->path, from + 1, to + 1);
}

static void add_small(void *self, const pl_entry *entries, size_t count) {
  for (size_t k = 0; k < count; k++)
    add_edge(self, entries[k].row, entries[k].col, entries[k].value);
}

static void add_large(void *self, uint32_t from, uint32_t to, mpz_srcptr weight) {
  add_edge(self, from, to, mpz_fits_slong_p(weight) ? mpz_get_si(weight) : INT64_MAX);
}

static graph empty_graph(example *e, pl_pool *pool, size_t vertices) {
  double bytes = 8 * (double)vertices * (double)vertices;
  example_require_memory(e, 2 * bytes, e->device.is_gpu ? bytes / 2 : 0);
  graph g = {vertices, pl_alloc(pool, PL_HOST, vertices * vertices, sizeof *g.weight)};
  for (size_t k = 0; g.weight && k < vertices * vertices; k++) g.weight[k] = NO_EDGE;
  return g;
}

static graph read_graph(example *e, const char *path) {
  pl_matrix m;
  pl_field unused;
  if (!pl_matrix_open(&m, &unused, path, NULL, NULL, NULL, &e->err) &&
      m.sparse.rows != m.sparse.cols)
    pl_fail(&e->err, PL_BAD_INPUT, "%s: a graph's matrix is square, not %zu x %zu", path,
            m.sparse.rows, m.sparse.cols);
  reader in = {empty_graph(e, &e->pool, m.sparse.rows), path, &e->err};
  pl_matrix_scan(&m, (pl_sink){add_small, add_large, &in, .listed_zeros = true}, &e->err);
  return in.g;
}

static void close_on(pl_pool *pool, distances d) {
  distances there = d;
  if (pool->device->is_gpu) there.entries = pl_upload(pool, d.entries, distances_bytes(d), 1);
  distances_close(pool->device, there);
  if (pool->device->is_gpu)
    pl_device_copy(pool->device, d.entries, there.entries, distances_bytes(d));
  pl_device_wait(pool->device);
}

static void print_distance(int64_t length, char after) {
  if (length == NO_EDGE)
    printf("inf%c", after);
  else
    printf("%" PRId64 "%c", length, after);
}

/* A search back from the goal, along the edges that lose nothing. Breadth first, so that a cycle of
 * weight 0 does not trap it. */
static void print_path(example *e, graph g, distances d, size_t from, size_t to) {
  size_t *next = pl_alloc(&e->pool, PL_HOST, g.vertices, sizeof *next); /* from 1; 0 if not seen */
  size_t *queue = pl_alloc(&e->pool, PL_HOST, g.vertices, sizeof *queue), queued = 1;
  if (!next || !queue) return;
  fputs("distance: ", stdout);
  print_distance(distance(d, from, to), '\n');
  if (distance(d, from, to) == NO_EDGE) return;
  queue[0] = to, next[to] = to + 1;
  for (size_t head = 0; !next[from] && head < queued; head++)
    for (size_t u = 0, v = queue[head]; u < g.vertices; u++) {
      int64_t w = g.weight[u * g.vertices + v];
      if (!next[u] && w != NO_EDGE && w + distance(d, v, to) == distance(d, u, to))
        next[queue[queued++] = u] = v + 1;
    }
  fputs("path:", stdout);
  for (size_t v = from; v != to; v = next[v] - 1) printf(" %zu", v + 1);
  printf(" %zu\n", to + 1);
}

static void run(example *e) {
  if (!from_text != !to_text) pl_fail(&e->err, PL_BAD_INPUT, "--from and --to go together");
  graph g = read_graph(e, e->operands[0]);
  size_t from = example_number(e, "--from", from_text, 1, g.vertices, 1) - 1;
  size_t to = example_number(e, "--to", to_text, 1, g.vertices, 1) - 1;
  if (e->err.status) return;
  distances d = distances_start(&e->pool, g);
  close_on(&e->pool, d);
  for (size_t v = 0; v < g.vertices && !e->err.status; v++)
    if (distance(d, v, v) < 0)
      pl_fail(&e->err, PL_NO_ANSWER, "the graph has a negative cycle, so it has no shortest paths");
  if (from_text && !e->err.status) print_path(e, g, d, from, to);
  for (size_t i = 0; !from_text && i < g.vertices && !e->err.status && !ferror(stdout); i++)
    for (size_t j = 0; j < g.vertices; j++)
      print_distance(distance(d, i, j), j + 1 < g.vertices ? ' ' : '\n');
}

typedef struct {
  pl_device *device;
  distances d;
} job;

static void work(void *argument) {
  job *j = argument;
  distances_close(j->device, j->d);
}

/* A height for each vertex makes edges negative, but no cycle. The work does not depend on the
 * entries, so it can be repeated on its own result. */
static void bench_size(example *e, size_t n) {
  pl_pool pool = {.device = &e->device};
  graph g = empty_graph(e, &pool, n);
  for (size_t k = 0; g.weight && k < 16 * n; k++) {
    size_t i = k / 16, j = pl_random(1, k) % n;
    g.weight[i * n + j] = (int64_t)(pl_random(2, k) % 1000 + pl_random(3, i) % 500) -
                          (int64_t)(pl_random(3, j) % 500);
  }
  if (g.weight) {
    job j = {&e->device, distances_start(&pool, g)}, twin = {&e->host, distances_start(&pool, g)};
    close_on(&pool, j.d);
    double on_cpu = pl_time_once(twin.device, work, &twin), relaxations = (double)(n * n * n);
    if (!e->err.status && memcmp(j.d.entries, twin.d.entries, distances_bytes(j.d)) != 0)
      pl_fail(&e->err, PL_WRONG, "the distances differ");
    j.d.entries = pl_upload(&pool, j.d.entries, distances_bytes(j.d), 1);
    double seconds = pl_time(j.device, work, &j);
    printf("%8zu %12.3f %16.3g %12.1f\n", n, 1e3 * seconds, relaxations / seconds, 1e3 * on_cpu);
  }
  pl_pool_release(&pool);
}

static void bench(example *e) {
  printf("%8s %12s %16s %12s\n", "vertices", "device, ms", "relaxations/s", "CPU, ms");
  for (size_t n = 1024; n <= (e->device.is_gpu ? 8192 : 1024) && !e->err.status; n *= 2)
    bench_size(e, n);
}

int main(int argc, char **argv) {
  const example_option options[] = {{"from", .value = &from_text}, {"to", .value = &to_text}, {0}};
  return example_main(&(example_program){"shortest-paths", help, options, 1, run, bench}, argc,
                      argv);
}
