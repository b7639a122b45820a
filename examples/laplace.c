/* Solves −x[i−1] + 2·x[i] − x[i+1] = 2 mod 2^255 − 19, with x = 0 beyond both ends. Each rank
 * builds its own rows. Counting from 1, the answer is x[i] = i·(N + 1 − i).
 *
 *     cc laplace.c $(pkg-config --cflags --libs planczos) -o laplace && mpirun -np 2 ./laplace */
#include <planczos/planczos.h>

enum { N = 100 };

static pl_rows build_rows(size_t first, size_t end) {
  static size_t start[N + 1];
  static uint32_t indices[3 * N];
  static int64_t values[3 * N];
  size_t count = 0;
  for (size_t row = first; row < end; row++) {
    for (size_t col = row ? row - 1 : 0; col <= row + 1 && col < N; col++, count++) {
      indices[count] = (uint32_t)col;
      values[count] = col == row ? 2 : -1;
    }
    start[row - first + 1] = count;
  }
  return (pl_rows){
      .count = end - first, .columns = N, .start = start, .indices = indices, .values = values};
}

static void print_note(void *user, pl_note_kind kind, const char *text) {
  (void)user;
  fprintf(stderr, "%s%s\n", kind == PL_NOTE_WARNING ? "warning: " : "", text);
}

int main(int argc, char **argv) {
  int provided, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  pl_rows own = build_rows((size_t)(N * rank / ranks), (size_t)(N * (rank + 1) / ranks));
  pl_options options = PL_OPTIONS_INIT;
  options.note = print_note;

  pl_context *context;
  pl_system *system = NULL;
  pl_vectors *b = NULL, *x = NULL;
  pl_status status = pl_context_create(&context, MPI_COMM_WORLD, &options);
  if (!status) status = pl_system_create(context, &system, &own, "2^255-19", PL_RIGHT);
  if (!status) status = pl_vectors_create(system, &b, 1, PL_RIGHT_HAND_SIDES);
  for (size_t row = 0; !status && row < N; row++) pl_vectors_set_int(b, row, 0, 2);
  if (!status) status = pl_solve(system, &x, b);
  if (!rank && status) fprintf(stderr, "%s\n", pl_context_message(context));
  if (!rank && !status) status = pl_vectors_write(x, stdout);

  pl_vectors_free(x);
  pl_vectors_free(b);
  pl_system_free(system);
  pl_context_free(context);
  MPI_Finalize();
  return (int)status;
}
