namespace n {
template <class T, int N> __global__ void k(T *p) { p[N] = 0; }
}
void run(float *p) {
  using namespace n;
  k<float, 2><<<1, 32>>>(p);
}
