extern struct { unsigned x; } threadIdx;
__global__ void k(int *p) {
  __shared__ int tile[64];
  int v = p[0] * 3;
  tile[threadIdx.x] = v;
  p[threadIdx.x] = tile[63 - threadIdx.x];
}
