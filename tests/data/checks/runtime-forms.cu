// The runtime's and the driver's copies, and what their allocators return.
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <vector>

__device__ __managed__ int ticks;
__constant__ float taps[8];

void runtime(const float *host, size_t n, int w, int h, cudaStream_t s) {
  float *a, *b, *pinned, *managed;
  cudaMalloc(&a, 64);
  cudaMallocAsync(&b, 128, s);
  cudaMallocHost(&pinned, n);
  cudaMallocManaged(&managed, w * sizeof(float));
  cudaMemcpyPeer(a, 0, b, 1, 128); // expect: overwrite
  cudaMemcpyPeerAsync(b, 0, a, 1, 128, s); // expect: overread
  cudaMemcpyPeer(a, 0, b, 1, 64);
  cudaMemsetAsync(pinned, 0, n * sizeof(float), s); // expect: overwrite
  cudaMemset(managed, 0, w * h * sizeof(float)); // expect: overwrite
  cudaMemset2D(b, 32, 0, 32, 5); // expect: overwrite
  cudaMemset2DAsync(b, 32, 0, 32, 4, s);
  cudaMemcpy2DAsync(a, 16, host, 16, 16, 8, cudaMemcpyHostToDevice, s); // expect: overwrite
  cudaMemcpyToSymbolAsync(taps, host, 64, 0, cudaMemcpyHostToDevice, s); // expect: overwrite
  cudaMemcpyFromSymbolAsync(pinned, taps, 16, 24, cudaMemcpyDeviceToHost, s); // expect: overread
  cudaMemcpyToSymbol(ticks, host, 8); // expect: overwrite
  void *symbol;
  cudaGetSymbolAddress(&symbol, taps);
  cudaMemset(symbol, 0, 64); // expect: overwrite
  cudaFree(a);
  cudaFreeAsync(b, s);
  cudaFree(pinned); // expect: mismatched-free
  free(managed); // expect: mismatched-free
}

void pitched(const float *host, size_t w, size_t h) {
  float *d;
  size_t pitch;
  cudaMallocPitch(&d, &pitch, w * sizeof(float), h);
  cudaMemcpy2D(d, pitch, host, w * 4, w * 4, h, cudaMemcpyHostToDevice);
  cudaMemset(d, 0, pitch * h);
  cudaMemset(d, 0, w * h * sizeof(float));
  cudaMemcpy2D(d, pitch, host, w * 4, w * 4, h + 1, cudaMemcpyHostToDevice); // expect: overwrite
  cudaMemset2D(d, pitch, 0, w * 4, 2 * h); // expect: overwrite
  cudaFreeHost(d); // expect: mismatched-free
}

void driver(const void *host, size_t n, CUstream s, CUcontext c) {
  CUdeviceptr d, e;
  int flag;
  cuMemAlloc(&d, 256);
  cuMemAlloc(&e, n);
  cuMemcpyHtoD(d, host, 512); // expect: overwrite
  cuMemcpyHtoDAsync(d + 128, host, 128, s);
  cuMemcpyHtoDAsync(d + 192, host, 128, s); // expect: overwrite
  cuMemcpyDtoH(&flag, d, 8); // expect: overwrite
  cuMemcpyDtoD(d, e, 2 * n); // expect: overread
  cuMemcpyPeer(e, c, d, c, 260); // expect: overread
  cuMemsetD8(d, 0, 256);
  cuMemsetD16(d, 0, 256); // expect: overwrite
  cuMemsetD32(d, 0, 64);
  cuMemsetD32Async(e, 0, n, s); // expect: overwrite
  cuMemsetD32(e, 0, n / 4);
  cuMemsetD2D32(d, 64, 0, 16, 5); // expect: overwrite
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = host;
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = 64;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = d;
  copy.Height = 4;
  cuMemcpy2D(&copy);
  copy.Height = 5;
  cuMemcpy2D(&copy); // expect: overwrite
  cuMemFree(d);
  cuMemFree(d); // expect: double-free
  cudaFree((void *)e);
}

void symbolic(const std::vector<double> &v, const char *text, size_t n, size_t m) {
  const size_t bytes = n * sizeof(float);
  float *d;
  cudaMalloc(&d, bytes);
  cudaMemset(d + 1, 0, bytes); // expect: overwrite
  cudaMemset(d + 1, 0, bytes - sizeof(float));
  cudaMemset(d, 0, m * sizeof(float));
  cudaMemset(d + n / 2, 0, (n - n / 2) * sizeof(float));
  cudaMemset(d, 0, n / 2 * sizeof(double));
  cudaMemset(d, 0, sizeof(double));
  cudaFree(d);
  cudaMalloc(&d, (n + 255) / 256 * 256 * sizeof(float));
  cudaMemset(d, 0, bytes);
  cudaMemset(d, 0, 2 * bytes); // expect: overwrite
  cudaFree(d);
  cudaMalloc(&d, v.size() * sizeof(float));
  cudaMemcpy(d, v.data(), v.size() * sizeof(double), cudaMemcpyHostToDevice); // expect: overwrite
  cudaFree(d);
  char *copy = (char *)malloc(strlen(text));
  memcpy(copy, text, strlen(text) + 1); // expect: overwrite
  copy = (char *)realloc(copy, strlen(text) + 1);
  memcpy(copy, text, strlen(text) + 1);
  free(copy);
}

__global__ void fill(char *block) { memset(block, 0, 64); }

void launch() {
  char *small, *large;
  cudaMalloc(&small, 16);
  cudaMalloc(&large, 64);
  fill<<<1, 1>>>(small); // expect: overwrite
  fill<<<1, 1>>>(large);
}

// Each launch of a graph with an allocation node allocates at the same address.
void relaunch(cudaGraphExec_t graph, float *from_node) {
  cudaGraphLaunch(graph, 0);
  cudaFree(from_node);
  cudaGraphLaunch(graph, 0);
  cudaFree(from_node);
}
