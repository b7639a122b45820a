// The CUDA driver behind pl_device.
#include <cstdio>

#include "base/cuda.cuh"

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

void close(pl_device *device) {
  if (device->stream) cudaStreamDestroy(stream(device));
}

const pl_driver kDriver = {allocate, release, copy, zero, wait, close};

__global__ void probe() {}

}  // namespace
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
  snprintf(device->name, sizeof device->name, "GPU %d", index);

  cudaDeviceProp gpu;
  cudaStream_t stream;
  if (!pl::check(device, cudaSetDevice(index)) ||
      !pl::check(device, cudaGetDeviceProperties(&gpu, index)) ||
      !pl::check(device, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
    return err->status;
  snprintf(device->name, sizeof device->name, "%.100s", gpu.name);
  device->stream = stream;
  device->multiprocessors = static_cast<size_t>(gpu.multiProcessorCount);
  device->resident_threads =
      device->multiprocessors * static_cast<size_t>(gpu.maxThreadsPerMultiProcessor);
  device->cache_bytes = static_cast<size_t>(gpu.l2CacheSize);

  pl::launch(device, pl::probe,
             1);  // a build for another architecture fails here, not after loading
  return pl_device_wait(device);
}
