#pragma library
template <class F> __global__ void each(F f) { f(1); }
#pragma user
namespace app {
template <class T> void scale(T *items, T by) {
  constexpr int stride = 2;
  auto step = [=] __device__(int i) {
    T before = items[i * stride];
    for (int n = 0; n < 3; n++) items[i + n] *= by;
    return before;
  };
  each<<<1, 1>>>(step);
}
}
void run(float *items) { app::scale(items, 2.f); }
