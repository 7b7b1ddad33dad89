template <class T> struct Traits;
template <class T> struct Traits<T *> { T value; };
template <int N> __device__ int pick();
template <> __device__ int pick<1>() { return 1; }
__global__ void k(Traits<int *> t, int *p) { *p = t.value + pick<1>(); }
