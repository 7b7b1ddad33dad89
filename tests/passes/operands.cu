__device__ int f(int);
__global__ void k(int *p, int a) { *p = a ? f(a + 1) : (int)2.5f; }
