// A block's warps run one after another, each as far as the next barrier, so that a missing barrier
// shows as a wrong result. A warp's lanes take turns from one shuffle to the next.
#include "tests/primitives/emulator.cuh"

#include <ucontext.h>

#include <cassert>
#include <vector>

namespace pl::emulated {

Dimension threadIdx, blockIdx, blockDim;

namespace {

constexpr size_t kMostThreads = 1024, kStackBytes = 64 << 10, kMostShuffledBytes = 32;

enum class Stop { kShuffle, kBarrier, kEnd };

struct Thread {
  ucontext_t context;
  Stop stop;
  unsigned shuffles;
  char sent[2][kMostShuffledBytes];  // a lane can be one shuffle ahead of its partner
  alignas(16) char stack[kStackBytes];
};

Thread threads[kMostThreads];
ucontext_t scheduler;
const std::function<void()> *running_kernel;
void *running_memory;

void stop_at(Stop stop) {
  threads[threadIdx.x].stop = stop;
  swapcontext(&threads[threadIdx.x].context, &scheduler);
}

// A coroutine serves its thread in every block of every launch.
void serve() {
  for (;;) {
    (*running_kernel)();
    stop_at(Stop::kEnd);
  }
}

void resume(unsigned thread) {
  ucontext_t &context = threads[thread].context;
  if (!context.uc_stack.ss_sp) {
    getcontext(&context);
    context.uc_stack.ss_sp = threads[thread].stack;
    context.uc_stack.ss_size = kStackBytes;
    makecontext(&context, serve, 0);
  }
  threadIdx.x = thread;
  swapcontext(&scheduler, &context);
}

Stop run_warp(unsigned first) {
  do {
    for (unsigned thread = first; thread < first + kWarp; thread++) {
      resume(thread);
      assert(threads[thread].stop == threads[first].stop);
    }
  } while (threads[first].stop == Stop::kShuffle);
  return threads[first].stop;
}

void run_block() {
  for (unsigned thread = 0; thread < blockDim.x; thread++) threads[thread].shuffles = 0;
  for (Stop stop = Stop::kBarrier; stop != Stop::kEnd;) {
    stop = run_warp(0);
    for (unsigned first = kWarp; first < blockDim.x; first += kWarp) {
      [[maybe_unused]] const Stop other = run_warp(first);
      assert(other == stop);
    }
  }
}

}  // namespace

void run_grid(pl_device *device, Grid grid, const std::function<void()> &kernel) {
  if (device->err->status) return;
  assert(grid.blocks && grid.threads && grid.threads <= kMostThreads && grid.threads % kWarp == 0);
  assert(grid.shared_bytes <= device->shared_bytes);
  running_kernel = &kernel;
  blockDim.x = grid.threads;
  for (blockIdx.x = 0; blockIdx.x < grid.blocks; blockIdx.x++) {
    std::vector<unsigned char> memory(grid.shared_bytes, 0xa5);
    running_memory = memory.data();
    run_block();
  }
}

void *block_memory() { return running_memory; }

void swap_with_lane(void *x, size_t bytes, unsigned distance) {
  assert(bytes <= kMostShuffledBytes && distance < kWarp);
  const unsigned turn = threads[threadIdx.x].shuffles++ % 2;
  memcpy(threads[threadIdx.x].sent[turn], x, bytes);
  stop_at(Stop::kShuffle);
  memcpy(x, threads[threadIdx.x ^ distance].sent[turn], bytes);
}

void __syncthreads() { stop_at(Stop::kBarrier); }

uint32_t __brev(uint32_t x) {
  uint32_t reversed = 0;
  for (unsigned bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}

}  // namespace pl::emulated
