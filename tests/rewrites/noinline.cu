#define FAST __device__ __forceinline__
__device__ int plain(int x) { return x; }
__device__ __forceinline__ int forced(int x) { return x; }
FAST int through_macro(int x) { return x; }
template <class T> static inline __device__ T generic(T x) { return x; }
// These stay.
__device__ __noinline__ int already(int x) { return x; }
__global__ void kernel() {}
int host(int x) { return x; }
#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH int read_by_other_compilers(int x) { return x; }
