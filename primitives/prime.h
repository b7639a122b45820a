/* What is behind a pl_prime. */
#ifndef PL_PRIMITIVES_PRIME_H
#define PL_PRIMITIVES_PRIME_H

#include "field/field.h"
#include "planczos/prime.h"

struct pl_prime {
  pl_field field;
};

#endif
