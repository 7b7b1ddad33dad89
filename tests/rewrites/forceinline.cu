__device__ int plain(int x) { return x; }
__device__ inline __noinline__ int kept_apart(int x) { return x; }
// These stay: other files may call the second.
__device__ __forceinline__ int already(int x) { return x; }
__host__ __device__ int exported(int x) { return x; }
