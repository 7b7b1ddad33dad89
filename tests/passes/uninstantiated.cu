#pragma library
template <class T> struct Box {
  T value;
  __device__ T get() const { return value; }
  __device__ T get(int) const { return value + value; }
};
template <class T> struct Box<T *> {
  static T *last;
};
template <class T> T *Box<T *>::last;
template <class T> struct Handle {
  Box<T> *box;
};
template <unsigned long...> struct Indexes {};
template <unsigned long N> using Count = Indexes<__integer_pack(N)...>;
#pragma user
__global__ void k(Box<int> box, Handle<int> *unread, Count<2> count, int *out) { *out = box.get(); }
