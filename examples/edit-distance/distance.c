#include "examples/edit-distance/distance.h"

enum { TILE_WORDS = 16, TILE_ROWS = 64 * TILE_WORDS, TILE_COLUMNS = 2048 };

/* `edge` has a byte for each column: the difference above the tile, and afterwards below it. */
static void sweep_tile(vertical *column, uint8_t *edge, string pattern, string text) {
  uint64_t match[256][TILE_WORDS] = {0};
  for (size_t i = 0; i < pattern.length; i++)
    match[pattern.bytes[i]][i / 64] |= UINT64_C(1) << i % 64;
  size_t words = pl_ceil_div(pattern.length, 64);
  for (size_t j = 0; j < text.length; j++) {
    horizontal h = {edge[j] & 1U, edge[j] >> 1U};
    const uint64_t *rows = match[text.bytes[j]];
    for (size_t w = 0; w < words; w++) h = step_right(&column[w], rows[w], h);
    edge[j] = (uint8_t)(h.plus | h.minus << 1);
  }
}

static string piece(string s, size_t index, size_t length) {
  return (string){s.bytes + index * length, pl_min(length, s.length - index * length)};
}

/* The tiles of an anti-diagonal do not depend on each other. */
static void last_column_cpu(pl_device *device, vertical *out, string pattern, string text) {
  uint8_t *edge = pl_device_scratch(device, text.length);
  if (!edge) return;
  memset(edge, 1, text.length);
  for (size_t w = 0; w < pl_ceil_div(pattern.length, 64); w++) out[w] = (vertical){UINT64_MAX, 0};
  size_t high = pl_ceil_div(pattern.length, TILE_ROWS),
         wide = pl_ceil_div(text.length, TILE_COLUMNS);
#pragma omp parallel num_threads(device->threads) if (wide > 1)
  for (size_t diagonal = 0; diagonal < high + wide - 1; diagonal++) {
#pragma omp for
    for (size_t i = diagonal < wide ? 0 : diagonal - wide + 1; i < pl_min(high, diagonal + 1); i++)
      sweep_tile(out + i * TILE_WORDS, edge + (diagonal - i) * TILE_COLUMNS,
                 piece(pattern, i, TILE_ROWS), piece(text, diagonal - i, TILE_COLUMNS));
  }
}

/* The longer string is the pattern, as rows are what runs in parallel. The distance is the top of
 * the last column plus all its differences. */
uint64_t edit_distance(pl_device *device, string a, string b) {
  string pattern = a.length > b.length ? a : b, text = a.length > b.length ? b : a;
  if (!text.length) return pattern.length;
  pl_pool pool = {.device = device};
  size_t words = pl_ceil_div(pattern.length, 64);
  vertical *column = pl_alloc(&pool, PL_HOST, words, sizeof *column);
  if (column) EXAMPLE_PICK(device, last_column_cpu, last_column_gpu)(device, column, pattern, text);
  uint64_t distance = text.length;
  for (size_t w = 0; column && w < words; w++) {
    uint64_t rows = UINT64_MAX >> (64 - pl_min(64, pattern.length - 64 * w));
    distance += (uint64_t)(__builtin_popcountll(column[w].plus & rows) -
                           __builtin_popcountll(column[w].minus & rows));
  }
  pl_pool_release(&pool);
  return distance;
}
