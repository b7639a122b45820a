/* The prime, as users write it. */
#ifndef PL_FIELD_PRIME_H
#define PL_FIELD_PRIME_H

#include "field/integer.h"

/* Sets up the field that `text` names: a decimal or 0x number, an expression with + − * / ^ and
 * brackets, or @FILE for a file that holds one of those. */
pl_status pl_field_parse(pl_field *f, const char *text, pl_error *err);

#endif
