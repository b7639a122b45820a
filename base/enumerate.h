/* Lists of positions, for messages. */
#ifndef PL_BASE_ENUMERATE_H
#define PL_BASE_ENUMERATE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char text[2048];
} pl_enumeration;

/* Those that are marked, counted from 1: "2, 5 to 9, 11". One too long for the text ends in "...".
 */
pl_enumeration pl_enumerate(const bool *marked, size_t count);

#endif
