__device__ int f(int used, int idle, int fixed);
__device__ int f(int used, int idle, int fixed) { return used * fixed; }
__global__ void k(int *p) { *p = f(p[0], p[1], 4) + f(p[2], p[3], 4); }
