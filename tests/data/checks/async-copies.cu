// Asynchronous copies into shared memory.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

__global__ void with_barrier(const float *in) {
  __shared__ float tile[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&ready, block.size());
  block.sync();
  cuda::memcpy_async(block, tile, in, 64 * sizeof(float), ready); // expect: overwrite
  cuda::memcpy_async(block, tile, in, sizeof tile, ready);
  cuda::memcpy_async(tile + 16, in, cuda::aligned_size_t<16>(128), ready); // expect: overwrite
  cuda::memcpy_async(tile + 16, in, cuda::aligned_size_t<16>(64), ready);
  ready.arrive_and_wait();
}

__global__ void with_pipeline(const float *in) {
  __shared__ float stages[2][16];
  auto pipe = cuda::make_pipeline();
  for (int stage = 0; stage < 2; stage++) {
    pipe.producer_acquire();
    cuda::memcpy_async(stages[stage], in, sizeof stages[0], pipe);
    cuda::memcpy_async(stages[stage], in, sizeof stages, pipe); // expect: overwrite
    pipe.producer_commit();
  }
}

__global__ void with_groups(const int *in, int n) {
  __shared__ int tile[64];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, in, 128 * sizeof(int)); // expect: overwrite
  cg::memcpy_async(block, tile, in, 256);
  cg::memcpy_async(block, tile, 64, in, 128);
  cg::memcpy_async(block, tile, 64, in, n);
  cg::memcpy_async(block, tile, 128, in, 128); // expect: overwrite
  cg::memcpy_async(block, tile, in, cuda::aligned_size_t<16>(512)); // expect: overwrite
  cg::wait(block);
}

__global__ void with_primitives(const float *in) {
  __shared__ float2 pair;
  __shared__ float tile[128];
  __pipeline_memcpy_async(&pair, in, 16); // expect: overwrite
  __pipeline_memcpy_async(&pair, in, 8);
  __pipeline_memcpy_async(&tile[126], in, 16); // expect: overwrite
  __pipeline_memcpy_async(&tile[threadIdx.x * 4], in, 16);
  __pipeline_memcpy_async(tile, &pair, 16, 8);
  __pipeline_commit();
}
