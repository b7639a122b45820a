#include "examples/shortest-paths/distances.h"
#include "tests/examples/devices.h"

static graph without_edges(size_t n) {
  graph g = {n, pl_alloc(&pool, PL_HOST, n * n, sizeof *g.weight)};
  for (size_t k = 0; k < n * n; k++) g.weight[k] = NO_EDGE;
  return g;
}

/* A height for each vertex makes edges negative, but no cycle. */
static graph draw(size_t n, size_t edges, size_t heaviest) {
  graph g = without_edges(n);
  for (size_t k = 0; k < edges; k++) {
    size_t i = roll(n), j = roll(n);
    g.weight[i * n + j] = (int64_t)(roll(heaviest) + pl_random(1, i) % heaviest) -
                          (int64_t)(pl_random(1, j) % heaviest);
  }
  return g;
}

static distances solve(graph g) {
  distances d = distances_start(&pool, g);
  d.entries = pl_upload(&pool, d.entries, distances_bytes(d), 1);
  distances_close(&device, d);
  d.entries = test_download(&device, d.entries, distances_bytes(d));
  return d;
}

static void bellman_ford(int64_t *best, graph g, size_t from) {
  for (size_t v = 0; v < g.vertices; v++) best[v] = v == from ? 0 : NO_EDGE;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t u = 0; u < g.vertices; u++)
      for (size_t v = 0; best[u] != NO_EDGE && v < g.vertices; v++) {
        int64_t w = g.weight[u * g.vertices + v];
        if (w != NO_EDGE && best[u] + w < best[v]) best[v] = best[u] + w, changed = true;
      }
  }
}

static void check(graph g, bool wide) {
  distances d = solve(g);
  assert_int_equal(d.wide, wide);
  int64_t *best = pl_alloc(&pool, PL_HOST, g.vertices, sizeof *best);
  for (size_t from = 0; from < g.vertices; from += 1 + roll(1 + g.vertices / 32)) {
    bellman_ford(best, g, from);
    for (size_t to = 0; to < g.vertices; to++) assert_int_equal(distance(d, from, to), best[to]);
  }
}

TEST(sparse_and_dense_graphs_with_negative_edges) {
  const size_t sizes[] = {1, 5, 63, 64, 65, 128, 200, 321};
  for (const size_t *n = sizes; n < sizes + PL_LENGTH(sizes); n++) {
    check(draw(*n, *n * 3 / 2, 1000), false);
    check(draw(*n, *n * *n, 3), false);
    check(draw(*n, *n * 2, (size_t)1 << 50), true);
  }
}

/* A path through all vertices, in an order that hops between the tiles. */
static graph chain(size_t n, int64_t weight, int64_t closing) {
  graph g = without_edges(n);
  for (size_t k = 0; k < n; k++)
    g.weight[k * 77 % n * n + (k + 1) * 77 % n] = k + 1 < n ? weight : closing;
  return g;
}

TEST(the_longest_paths_that_each_type_holds) {
  for (int64_t sign = -1; sign <= 1; sign += 2) {
    check(chain(130, sign * (FAR_32 / 2 / 129), NO_EDGE), false);
    check(chain(130, sign * (FAR_32 / 2 / 129 + 1), NO_EDGE), true);
    check(chain(130, sign * (FAR_64 / 2 / 129), NO_EDGE), true);
    distances_start(&pool, chain(130, sign * (FAR_64 / 2 / 129 + 1), NO_EDGE));
    assert_error(PL_BAD_INPUT, "overflow");
  }
}

static bool has_negative_cycle(graph g) {
  distances d = solve(g);
  for (size_t v = 0; v < g.vertices; v++)
    if (distance(d, v, v) < 0) return true;
  return false;
}

TEST(a_cycle_is_negative_by_one) {
  assert_false(has_negative_cycle(chain(200, -5, 995)));
  assert_true(has_negative_cycle(chain(200, -5, 994)));
}

TEST(negative_cycles_everywhere_do_not_wrap_round) {
  for (int shift = 0; shift <= 50; shift += 10) {
    graph g = without_edges(150);
    for (size_t k = 0; k < 150 * 150; k++) g.weight[k] = k % 151 ? -(INT64_C(1) << shift) : 0;
    assert_true(has_negative_cycle(g));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(sparse_and_dense_graphs_with_negative_edges),
      ON_DEVICE(the_longest_paths_that_each_type_holds),
      ON_DEVICE(a_cycle_is_negative_by_one),
      ON_DEVICE(negative_cycles_everywhere_do_not_wrap_round),
  };
  return run_on_each_device(tests, PL_LENGTH(tests));
}
