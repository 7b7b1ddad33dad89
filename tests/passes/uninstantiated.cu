#pragma library
template <class T> struct Box {
  T value;
  __device__ T get() const { return value; }
  __device__ T get(int) const { return value + value; }
};
#pragma user
__global__ void k(Box<int> box, int *out) { *out = box.get(); }
