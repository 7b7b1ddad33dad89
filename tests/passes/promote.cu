template <class T> __device__ T twice(const T &x) { return x + x; }
__global__ void k(float *p) { *p = twice(*p); }
