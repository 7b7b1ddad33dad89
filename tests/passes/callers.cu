#pragma library
namespace lib {
template <class F> __global__ void each(const F f, int *items, int count) {
  for (int i = 0; i < count && i < 1024; i++)
    items[i] = f(items[i], items[count - 1 - i]) + f(items[count / 2], items[0]);
}
template <class F> void apply(F f, int *items) { each<F><<<1, 1>>>(f, items, 8); }
}
#pragma user
struct Scale {
  int by;
  template <class T> __device__ T operator()(const T &x, int) const { return x * by; }
};
void run(int *items) { lib::apply(Scale{2}, items); }
