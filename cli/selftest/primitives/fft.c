#include "cli/selftest/trial.h"

bool check_fft(trial *t) { return !t; }
