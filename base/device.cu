// The CUDA driver behind pl_device.
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "base/cuda.cuh"

struct pl_branches {
  cudaStream_t trunk, streams[2];
  size_t open;
  cudaEvent_t order, mark;
};

namespace pl {

bool check(pl_device *device, cudaError_t code) {
  if (code == cudaSuccess) return true;
  cudaGetLastError();  // so that a later launch does not report it again
  const char *advice = code == cudaErrorNoKernelImageForDevice
                           ? "; rebuild with CUDA_ARCH set to this GPU's compute capability"
                           : "";
  pl_fail(device->err, PL_FAILED, "%s: %s%s", device->name, cudaGetErrorString(code), advice);
  return false;
}

namespace {

void *allocate(pl_device *device, pl_memory where, size_t bytes) {
  void *memory = nullptr;
  size_t size = pl_max(bytes, 1);
  cudaError_t code = where == PL_PINNED ? cudaMallocHost(&memory, size) : cudaMalloc(&memory, size);
  if (code == cudaErrorMemoryAllocation)
    pl_fail(device->err, PL_FAILED, "%s: out of %s memory (%zu bytes wanted)", device->name,
            where == PL_PINNED ? "pinned host" : "device", bytes);
  return check(device, code) ? memory : nullptr;
}

void wait(pl_device *device) { check(device, cudaStreamSynchronize(stream(device))); }

void release(pl_device *device, pl_memory where, void *memory) {
  wait(device);
  check(device, where == PL_PINNED ? cudaFreeHost(memory) : cudaFree(memory));
}

void copy(pl_device *device, void *to, size_t to_pitch, const void *from, size_t from_pitch,
          pl_extent extent) {
  check(device, extent.rows == 1
                    ? cudaMemcpyAsync(to, from, extent.bytes, cudaMemcpyDefault, stream(device))
                    : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, extent.bytes, extent.rows,
                                        cudaMemcpyDefault, stream(device)));
}

void zero(pl_device *device, void *to, size_t pitch, pl_extent extent) {
  check(device, extent.rows == 1
                    ? cudaMemsetAsync(to, 0, extent.bytes, stream(device))
                    : cudaMemset2DAsync(to, pitch, 0, extent.bytes, extent.rows, stream(device)));
}

void mark(pl_device *device) {
  check(device, cudaEventRecord(device->branches->mark, stream(device)));
}

void wait_for_mark(pl_device *device) {
  check(device, cudaEventSynchronize(device->branches->mark));
}

cudaGraphExec_t record(pl_device *device, pl_work_fn *work, void *argument) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  if (!check(device, cudaStreamBeginCapture(stream(device), cudaStreamCaptureModeThreadLocal)))
    return nullptr;
  work(argument);
  if (check(device, cudaStreamEndCapture(stream(device), &graph)) && !device->err->status)
    check(device,
          cudaGraphInstantiateWithFlags(&ready, graph, cudaGraphInstantiateFlagUseNodePriority));
  if (graph) cudaGraphDestroy(graph);
  return ready;
}

void repeat(pl_device *device, pl_recording *recording, pl_work_fn *work, void *argument) {
  if (!recording->graph) recording->graph = record(device, work, argument);
  if (recording->graph)
    check(device, cudaGraphLaunch(static_cast<cudaGraphExec_t>(recording->graph), stream(device)));
}

void forget(pl_recording *recording) {
  cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(recording->graph));
}

// Makes what `second` queues from now on wait for what `first` has queued so far.
void order(pl_device *first, pl_device *second) {
  check(first, cudaEventRecord(first->branches->order, stream(first)));
  check(first, cudaStreamWaitEvent(stream(second), first->branches->order));
}

bool open_streams(pl_device *device) {
  pl_branches *b = device->branches = static_cast<pl_branches *>(calloc(1, sizeof *b));
  int least, greatest;
  cudaStream_t trunk = nullptr;
  bool good = check(device, b ? cudaDeviceGetStreamPriorityRange(&least, &greatest)
                              : cudaErrorMemoryAllocation) &&
              check(device, cudaStreamCreateWithPriority(&trunk, cudaStreamNonBlocking, least));
  device->stream = trunk;
  if (b) b->trunk = trunk;
  for (size_t i = 0; good && i < PL_LENGTH(b->streams); i++)
    good = check(device,
                 cudaStreamCreateWithPriority(&b->streams[i], cudaStreamNonBlocking, greatest));
  return good && check(device, cudaEventCreateWithFlags(&b->order, cudaEventDisableTiming)) &&
         check(device, cudaEventCreateWithFlags(&b->mark, cudaEventDisableTiming));
}

void select(pl_device *device) { check(device, cudaSetDevice(device->index)); }

void close(pl_device *device) {
  pl_branches *b = device->branches;
  if (!b) return;
  for (cudaStream_t s : {b->trunk, b->streams[0], b->streams[1]})
    if (s) cudaStreamDestroy(s);
  for (cudaEvent_t event : {b->order, b->mark})
    if (event) cudaEventDestroy(event);
  free(b);
}

const pl_driver kDriver = {allocate,      release, copy,   zero,   wait, mark,
                           wait_for_mark, repeat,  forget, select, close};

__global__ void probe() {}

}  // namespace

Branch::Branch(pl_device *trunk) : trunk_(trunk), device_(*trunk) {
  device_.stream = trunk->branches->streams[trunk->branches->open++];
  order(trunk_, &device_);
}

Branch::~Branch() {
  order(&device_, trunk_);
  trunk_->branches->open--;
}

}  // namespace pl

int pl_gpu_count(const char **why) {
  int count = 0;
  cudaError_t code = cudaGetDeviceCount(&count);
  *why = code == cudaErrorInsufficientDriver ? "the CUDA driver is missing or too old"
         : code != cudaSuccess               ? cudaGetErrorString(code)
                                             : "no GPU is visible";
  return code == cudaSuccess ? count : 0;
}

pl_status pl_device_open_gpu(pl_device *device, int index, int threads, pl_error *err) {
  pl_device_open_cpu(device, threads, err);
  device->driver = &pl::kDriver;
  device->is_gpu = true;
  device->index = index;
  snprintf(device->name, sizeof device->name, "GPU %d", index);

  cudaDeviceProp gpu;
  if (!pl::check(device, cudaSetDevice(index)) ||
      !pl::check(device, cudaGetDeviceProperties(&gpu, index)) || !pl::open_streams(device))
    return err->status;
  snprintf(device->name, sizeof device->name, "%.100s", gpu.name);
  device->multiprocessors = static_cast<size_t>(gpu.multiProcessorCount);
  device->resident_threads =
      device->multiprocessors * static_cast<size_t>(gpu.maxThreadsPerMultiProcessor);
  device->memory_bytes = gpu.totalGlobalMem;
  device->cache_bytes = static_cast<size_t>(gpu.l2CacheSize);
  device->shared_bytes = gpu.sharedMemPerBlockOptin;

  // A build for another architecture fails here, not after loading.
  pl::launch(device, pl::probe, 1);
  return pl_device_wait(device);
}
