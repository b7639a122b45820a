#include "cli/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/util.h"

cli_label cli_label_of(const char *format, ...) {
  cli_label label;
  va_list args;
  va_start(args, format);
  vsnprintf(label.text, sizeof label.text, format, args);
  va_end(args);
  return label;
}

cli_label cli_duration(double seconds) {
  long s = lround(fmin(seconds, 1e18));
  if (s < 60) return cli_label_of("%.1f s", seconds);
  if (s < 3600) return cli_label_of("%ldm %02lds", s / 60, s % 60);
  if (s < 86400) return cli_label_of("%ldh %02ldm", s / 3600, s / 60 % 60);
  return cli_label_of("%ldd %02ldh", s / 86400, s / 3600 % 24);
}

cli_label cli_bytes(double bytes) {
  static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  while (bytes >= 999.5 && unit + 1 < PL_LENGTH(units)) bytes /= 1000, unit++;
  return cli_label_of("%.3g %s", bytes, units[unit]);
}
