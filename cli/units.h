/* Quantities as people read them. */
#ifndef PL_CLI_UNITS_H
#define PL_CLI_UNITS_H

#include "base/error.h"

typedef struct {
  char text[48];
} cli_label;

cli_label cli_label_of(const char *format, ...) PL_PRINTF(1);
cli_label cli_duration(double seconds);
cli_label cli_bytes(double bytes);

#endif
