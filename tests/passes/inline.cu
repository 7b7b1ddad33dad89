struct V {
  int n;
  __device__ int next() const { return n + 1; }
};
template <class T> __device__ T square(T x) {
  T y = x * x;
  return y;
}
__global__ void k(V v, int *p, int y) {
  auto store = [&](int value) { *p = value; };
  store(2 * square(v.next() + y));
}
