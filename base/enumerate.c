#include "base/enumerate.h"

#include <stdio.h>

enum { LONGEST_ITEM = 64 };

pl_enumeration pl_enumerate(const bool *marked, size_t count) {
  pl_enumeration list = {""};
  char *at = list.text, *last = list.text + sizeof list.text - LONGEST_ITEM;
  for (size_t i = 0; i < count && at <= last; i++) {
    if (!marked[i]) continue;
    size_t end = i;
    while (end < count && marked[end]) end++;
    at += sprintf(at, "%s%zu", at > list.text ? ", " : "", i + 1);
    if (end - i > 2) at += sprintf(at, " to %zu", end), i = end;
    if (at > last) sprintf(at, ", ...");
  }
  return list;
}
