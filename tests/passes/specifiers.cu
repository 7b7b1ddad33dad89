template <bool, class T> using enable_if_t = T;
template <class T> static __forceinline__ __device__ enable_if_t<true, T> f(const T *p) noexcept {
#pragma unroll
  for (;;) return *p;
}
