__device__ auto f(int *p) -> int { return ++*p; }
__global__ void k(int *p) { f(p); }
