struct Lonely {};
__device__ int spare() { return 1; }
__global__ void k(int *p) {
  int idle = 3;
  *p = 1;
}
