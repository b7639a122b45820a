#include "cli/selftest/trial.h"

bool check_ntt(trial *t) { return !t; }
