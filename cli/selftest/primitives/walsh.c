#include "cli/selftest/trial.h"

bool check_walsh(trial *t) { return !t; }
bool check_walsh_field(trial *t) { return !t; }
