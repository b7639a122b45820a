/* The FFT kernels' own code, run on the host one thread's item at a time. */
#ifndef PL_TESTS_PRIMITIVES_FFT_EMULATION_H
#define PL_TESTS_PRIMITIVES_FFT_EMULATION_H

#include "primitives/fft/pass.h"

pl_fft_engine fft_pass_emulated;

#endif
