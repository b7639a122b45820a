/* The w × w algebra of one iteration of block Lanczos, alike on every rank.
 *
 * This is Montgomery's recurrence (EUROCRYPT '95) in the form of Thomé ("A modified block Lanczos
 * algorithm with fewer vectors", 2016), with the signs of odd characteristic. Given T = VᵀBV and
 * U = (BV)ᵀBV, select the independent columns of T, as the 0/1 diagonal d, and let W be the inverse
 * of T on them. Then
 *
 *     V′ = BV·d + V·(1 − d − W·(U·d + T·(1 − d))) − P·T·d
 *     P′ = V·W + P·(1 − d)
 *     X′ = X + V·W·VᵀR
 *
 * P·(1 − d) is Montgomery's third term: an unselected column keeps what it owes to older blocks,
 * for as long as it stays unselected. P is held as a product Q·F. While d = 1, that makes P′ free:
 * Q′ = V and F′ = W.
 *
 * The matrices live on the host. A wide block's inverse and products visit the device. */
#ifndef PL_LANCZOS_STEP_H
#define PL_LANCZOS_STEP_H

#include "lanczos/backend.h"
#include "planczos/planczos.h"

/* The blocks that the recurrence carries. */
typedef struct {
  pl_block v, bv, q, spare;
} pl_window;

/* What multiplies them. The three lie together in `all`, so that one copy moves them. */
typedef struct {
  pl_block all;
  pl_block next;  /* V′ = BV·d + [V | Q]·next */
  pl_block carry; /* Q′ = [V | Q]·carry, when d ≠ 1 */
  pl_block gain;  /* X′ = X + V·gain */
} pl_coefficients;

/* The device's copies of the operands. */
typedef struct {
  pl_block left, right, out;
  pl_window lead;
  pl_coefficients coefficients;
} pl_step_stage;

typedef struct {
  pl_device *host;
  pl_device *algebra; /* what inverts and multiplies: the host, or the pool's device */
  int host_threads;   /* in a plan */
  const pl_field *f;
  size_t width, rank;
  bool selected[PL_MAX_BLOCK], ever_selected[PL_MAX_BLOCK];
  pl_coefficients coefficients;

  /* The caller fills these in before each plan. They lie together in `sums`. */
  pl_block sums, t, u, extra_v; /* the last is RᵀV for the columns of R that are not in V₀ */

  /* RᵀV for the columns that are in V₀ needs no product with the long vectors: it follows the
   * recurrence itself, like a few more rows of V. The caller fills in the first `lead.v`. */
  pl_window lead;

  pl_block inverse, factor, work, v_r; /* W, F, scratch, and VᵀR */
  pl_lu lu;
  pl_step_stage stage; /* unless the algebra is on the host */
} pl_step;

/* Whether the device's speed outweighs the trips to it. */
bool pl_step_is_wide(const pl_field *f, size_t width);

pl_window pl_window_alloc(pl_pool *pool, pl_memory where, const pl_field *f, size_t rows,
                          size_t width);
pl_coefficients pl_coefficients_alloc(pl_pool *pool, pl_memory where, const pl_field *f,
                                      size_t width, size_t solutions);

/* For R with `lead` columns that start V₀, and `extra` more. Memory that the device copies is
 * pinned, so the pool is on the device. */
void pl_step_init(pl_step *step, pl_pool *pool, pl_device *host, const pl_field *f, size_t width,
                  size_t lead, size_t extra);

/* Selects the columns and works out the coefficients. Returns the rank of T. After a failure all of
 * that is void. */
size_t pl_step_plan(pl_step *step);

/* Fills in and returns the lead rows of BV, from T. */
pl_block pl_step_lead_bv(const pl_step *step);

/* Moves a window on, given a copy of the planned coefficients on its device. */
void pl_step_advance(const pl_step *step, pl_device *device, pl_window *window,
                     const pl_coefficients *coefficients);

#endif
