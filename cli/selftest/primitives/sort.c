#include "cli/selftest/trial.h"

bool check_sort(trial *t) { return !t; }
