/* planczos: kernels and solutions of large sparse linear systems over a prime field.
 *
 * A call that is marked collective must be made by every rank of the context's communicator, with
 * the same arguments. It returns the same status on every rank, and after a failure leaves the same
 * message there. The library never prints and never exits. The caller initialises MPI, with
 * MPI_THREAD_FUNNELED or more, and uses a context from the thread that created it. */
#ifndef PLANCZOS_PLANCZOS_H
#define PLANCZOS_PLANCZOS_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "planczos/status.h"

PL_BEGIN_API

#define PL_VERSION "0.1.0"

enum {
  PL_MAX_BLOCK = 128,   /* the widest block */
  PL_ELEMENT_WORDS = 16 /* 64-bit words that hold any element */
};

typedef struct pl_context pl_context; /* ranks, their devices, and options */
typedef struct pl_system pl_system;   /* a matrix M and a prime */
typedef struct pl_vectors pl_vectors; /* columns of residues, whole on every rank */

/* How the latest pl_kernel or pl_solve went, or is going. Later versions add fields at the end. */
typedef struct {
  const char *device; /* "CPU", or the GPU's name */
  size_t threads;
  size_t grid_k, grid_s, block;
  uint64_t nonzeros; /* dense columns aside */
  uint64_t attempts, passes, iterations;
  uint64_t deficient_iterations; /* in which the block had less than full rank */
  uint64_t dimensions;           /* that the current pass has covered, */
  uint64_t dimension_bound;      /* of at most this many */
  double load_seconds, iteration_seconds;
  double rate;   /* 2 · nonzeros · block, over the mean time of an iteration */
  uint64_t seed; /* the options', or the checkpoint's */
  uint64_t checks, rollbacks, checkpoints;
  double guard_seconds; /* in checks and checkpoints */
  /* Once the call is over, the most that any rank had: */
  uint64_t sent_bytes;   /* in the exchanges of the latest iteration */
  uint64_t device_bytes; /* of a GPU's memory */
  uint64_t host_bytes;   /* resident, beyond those at the start of the call */
} pl_statistics;

typedef enum { PL_USE_AUTO, PL_USE_CPU, PL_USE_GPU } pl_device_choice;
/* How MPI gets at a GPU's blocks: by default directly, if it says that it is CUDA-aware. */
typedef enum { PL_EXCHANGE_AUTO, PL_EXCHANGE_HOST, PL_EXCHANGE_DEVICE } pl_exchange_choice;
typedef enum { PL_NOTE_INFO, PL_NOTE_WARNING } pl_note_kind;

/* Start from PL_OPTIONS_INIT. A zero asks for the default. */
typedef struct {
  size_t size; /* of this struct, so that later versions can add fields */
  pl_device_choice device;
  size_t grid_k, grid_s; /* k groups of s ranks; give both or neither */
  size_t block;          /* a multiple of k, up to PL_MAX_BLOCK */
  size_t threads;        /* for each rank */
  uint64_t seed;

  /* Told of choices, retries and warnings, on rank 0. */
  void (*note)(void *user, pl_note_kind kind, const char *text);
  /* Called on every rank after each iteration. True from any rank ends the call with PL_STOPPED. */
  bool (*progress)(void *user, const pl_statistics *statistics);
  void *user;

  /* A folder that all ranks share. A call resumes from it, and saves to it now and then, when it is
   * stopped, and at its end. A block or seed of 0 then means the checkpoint's. */
  const char *checkpoint;
  double checkpoint_seconds; /* between saves; 30 minutes by default */
  bool seed_is_given;        /* even if it is 0 */
  uint64_t check_iterations; /* between integrity checks; by default they get 1/400 of the time */
  pl_exchange_choice exchange;

  /* Like a `progress` that returns true, but also asked before the matrix is loaded. */
  bool (*cancel)(void *user);
} pl_options;

#define PL_OPTIONS_INIT                                                                  \
  {                                                                                      \
    sizeof(pl_options), PL_USE_AUTO, 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, 0, false, 0, \
        PL_EXCHANGE_AUTO, NULL                                                           \
  }

/* Collective. Binds each rank to a GPU by its rank on its node. The communicator remains the
 * caller's. After a failure the context is good for its message and for freeing; it is NULL only if
 * there was no memory for it, or MPI is not running. NULL options are the defaults. */
pl_status pl_context_create(pl_context **out, MPI_Comm comm, const pl_options *options);

/* Collective. Free the context's systems first. NULL is ignored, here and below. */
void pl_context_free(pl_context *context);

/* Why the latest call failed. */
const char *pl_context_message(const pl_context *context);

const pl_statistics *pl_context_statistics(const pl_context *context);

typedef enum { PL_RIGHT, PL_LEFT } pl_side;

/* Collective. M is [A|S] for PL_RIGHT and its transpose for PL_LEFT, with A in the file `matrix`
 * and S in the file `sm`, which may be NULL. `prime` is a number, an expression or @FILE; NULL
 * takes it from the header of `sm`. Later calls read the files again; they must not change. */
pl_status pl_system_open(pl_context *context, pl_system **out, const char *matrix, const char *sm,
                         const char *prime, pl_side side);

/* One rank's rows of [A|S], with A in compressed form. They follow those of the rank before, and
 * there may be none. Entries at one position add up, and all are taken mod p. */
typedef struct {
  size_t count;
  size_t columns, dense_columns; /* of A and of S; the same on every rank */
  const size_t *start;           /* row i has the entries from start[i] up to start[i + 1] */
  const uint32_t *indices;       /* each entry's column, from 0 */
  const int64_t *values;         /* each entry's coefficient; or NULL, and the next has them */
  const uint64_t *wide_values;
  const uint64_t *dense_values; /* S, row by row */
  size_t words;                 /* in a wide or a dense value, with the least significant first */
} pl_rows;

/* Collective. As pl_system_open, from each rank's own rows. Their arrays are not copied: they must
 * stay as they are until the system is freed. */
pl_status pl_system_create(pl_context *context, pl_system **out, const pl_rows *own,
                           const char *prime, pl_side side);

void pl_system_free(pl_system *system);

size_t pl_system_equations(const pl_system *system);
size_t pl_system_unknowns(const pl_system *system);
size_t pl_system_prime_bits(const pl_system *system);
void pl_system_prime(const pl_system *system, uint64_t out[PL_ELEMENT_WORDS]);

/* Collective. `count` independent random x with M·x = 0, each with 1 as its first nonzero entry; or
 * fewer, if they span the kernel. PL_NO_ANSWER if the kernel is {0}. "Fewer" and "{0}" are each
 * wrong with a probability of about 2^−64 at most. */
pl_status pl_kernel(pl_system *system, pl_vectors **x, size_t count);

/* Collective. An x with M·x = b, column by column. PL_NO_ANSWER if one provably has none. */
pl_status pl_solve(pl_system *system, pl_vectors **x, const pl_vectors *b);

/* Collective. The same, but with PL_NO_ANSWER, `*u` is the proof: uᵀM = 0, and uᵀb ≠ 0 for just
 * those columns of b that have no solution. It is a single vector unless p is small. */
pl_status pl_solve_or_refute(pl_system *system, pl_vectors **x, pl_vectors **u,
                             const pl_vectors *b);

/* Collective. PL_OK if M·x = b or, when b is NULL, if M·x = 0 and no column of x is zero; otherwise
 * PL_WRONG. It uses GMP on the input alone. Results of pl_kernel and pl_solve have passed it. */
pl_status pl_verify(pl_system *system, const pl_vectors *x, const pl_vectors *b);

/* Collective. PL_OK if uᵀM = 0 and u refutes a column of b, and otherwise PL_WRONG. `refuted` has
 * room for each column of b, and gets which are proved to have no solution. */
pl_status pl_verify_certificate(pl_system *system, bool *refuted, const pl_vectors *u,
                                const pl_vectors *b);

typedef enum { PL_RIGHT_HAND_SIDES, PL_SOLUTIONS, PL_CERTIFICATES } pl_role;

/* Collective. `count` zero vectors, for every rank to fill in alike. */
pl_status pl_vectors_create(pl_system *system, pl_vectors **out, size_t count, pl_role role);

/* Collective. Reads vectors of the length that their role asks for. */
pl_status pl_vectors_read(pl_system *system, pl_vectors **out, const char *path, pl_role role);
void pl_vectors_free(pl_vectors *vectors);

size_t pl_vectors_length(const pl_vectors *vectors);
size_t pl_vectors_count(const pl_vectors *vectors);

/* An entry, in [0, p), with its least significant word first. */
void pl_vectors_get(const pl_vectors *vectors, uint64_t out[PL_ELEMENT_WORDS], size_t row,
                    size_t column);

/* Set an entry to a value mod p: one of that many words, or a small one with a sign. */
void pl_vectors_set(pl_vectors *vectors, size_t row, size_t column, const uint64_t *value,
                    size_t words);
void pl_vectors_set_int(pl_vectors *vectors, size_t row, size_t column, int64_t value);

/* Write a line of decimal values for each row, or a Matrix Market array. PL_FAILED, with errno set,
 * if the stream fails. */
pl_status pl_vectors_write(const pl_vectors *vectors, FILE *stream);
pl_status pl_vectors_write_market(const pl_vectors *vectors, FILE *stream);

PL_END_API

#endif
