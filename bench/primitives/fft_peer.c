#include "bench/primitives/fft_peer.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/util.h"

enum { PLAN, SET_STREAM, DESTROY, FORWARD, INVERSE, ENTRY_POINTS };

struct fft_peer {
  pl_device *gpu;
  bool real;
  size_t plans;
  int plan[2]; /* forward and inverse */
  union {
    void *symbols[ENTRY_POINTS];
    struct {
      int (*plan)(int *plan, int rank, int *n, int *in_layout, int in_stride, int in_distance,
                  int *out_layout, int out_stride, int out_distance, int type, int batch);
      int (*set_stream)(int plan, void *stream);
      int (*destroy)(int plan);
      union {
        int (*real)(int plan, void *in, void *out);
        int (*with_sign)(int plan, void *in, void *out, int sign);
      } run[2];
    };
  } cufft;
};

/* By precision, realness and direction: the call, and its cufftType. */
static const struct {
  const char *call;
  int type;
} kinds[2][2][2] = {{{{"cufftExecC2C", 0x29}, {"cufftExecC2C", 0x29}},
                     {{"cufftExecR2C", 0x2a}, {"cufftExecC2R", 0x2c}}},
                    {{{"cufftExecZ2Z", 0x69}, {"cufftExecZ2Z", 0x69}},
                     {{"cufftExecD2Z", 0x6a}, {"cufftExecZ2D", 0x6c}}}};

/* The library stays loaded. */
static bool load(fft_peer *peer, const pl_fft_spec *spec) {
  static const char *const files[] = {"libcufft.so.12", "libcufft.so.11", "libcufft.so"};
  const char *names[ENTRY_POINTS] = {"cufftPlanMany", "cufftSetStream", "cufftDestroy",
                                     kinds[spec->precision][spec->real][0].call,
                                     kinds[spec->precision][spec->real][1].call};
  void *library = NULL;
  for (size_t i = 0; !library && i < PL_LENGTH(files); i++) library = dlopen(files[i], RTLD_NOW);
  for (size_t i = 0; i < ENTRY_POINTS; i++) {
    peer->cufft.symbols[i] = library ? dlsym(library, names[i]) : NULL;
    if (!peer->cufft.symbols[i]) return false;
  }
  return true;
}

static bool succeeded(const fft_peer *peer, int code) {
  if (code) pl_fail(peer->gpu->err, PL_FAILED, "cuFFT failed with code %d", code);
  return !code;
}

static bool make_plans(fft_peer *peer, const pl_fft_spec *spec) {
  int n[] = {(int)spec->length[0], (int)spec->length[1], (int)spec->length[2]};
  while (peer->plans < 2) {
    int *plan = &peer->plan[peer->plans],
        type = kinds[spec->precision][spec->real][peer->plans].type;
    if (!succeeded(peer, peer->cufft.plan(plan, (int)spec->dimensions, n, NULL, 1, 0, NULL, 1, 0,
                                          type, (int)spec->batch)))
      return false;
    peer->plans++;
    if (!succeeded(peer, peer->cufft.set_stream(*plan, peer->gpu->stream))) return false;
  }
  return true;
}

fft_peer *fft_peer_create(pl_device *gpu, const pl_fft_spec *spec) {
  fft_peer *peer = gpu->is_gpu && !gpu->err->status ? malloc(sizeof *peer) : NULL;
  if (!peer) return NULL;
  *peer = (fft_peer){.gpu = gpu, .real = spec->real};
  if (load(peer, spec) && make_plans(peer, spec)) return peer;
  fft_peer_free(peer);
  return NULL;
}

void fft_peer_free(fft_peer *peer) {
  while (peer && peer->plans) peer->cufft.destroy(peer->plan[--peer->plans]);
  free(peer);
}

void fft_peer_run(fft_peer *peer, bool inverse, void *out, void *in) {
  int plan = peer->plan[inverse];
  if (peer->gpu->err->status) return;
  succeeded(peer, peer->real ? peer->cufft.run[inverse].real(plan, in, out)
                             : peer->cufft.run[inverse].with_sign(plan, in, out, inverse ? 1 : -1));
}
