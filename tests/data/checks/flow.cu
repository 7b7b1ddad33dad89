// Pointers and sizes followed through helpers, lambdas, gotos and template arguments.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#define DROP(p) do { delete[] (p); (p) = nullptr; } while (0)
#define MAKE(T, n) new T[n]

bool ask();
void fatal(const char *message);
void refill(char **buffer);

__device__ void inner(void *p, size_t words) { memset(p, 0, words * 4); }
__device__ void outer(void *p) { inner(p, 8); }
__device__ void own_buffer(size_t n) { char b[8]; memset(b, 0, n); }
__device__ char *middle(char *p) { return p + 8; }
__device__ size_t padded(size_t n) { return (n + 15) & ~size_t(15); }
template <class T> __device__ void put(char *out, const T *value) { memcpy(out, value, 8); }

__global__ void chains(char *out) {
  char small[16], large[32];
  outer(small); // expect: overwrite
  outer(large);
  own_buffer(16); // expect: overwrite
  own_buffer(8);
  memset(middle(small), 0, 16); // expect: overwrite
  memset(small, 0, padded(17)); // expect: overwrite
  memset(small, 0, padded(9));
  int narrow = 0;
  double wide = 0;
  put(out, &narrow); // expect: overread
  put(out, &wide);
}

template <class T> __device__ uint64_t raw(T value) {
  uint64_t bits;
  memcpy(&bits, &value, 8);
  return bits;
}
template <class T> __device__ uint64_t dispatch(T value) {
  if (sizeof(T) == 8) return raw(value);
  return 0;
}
template <int N> __global__ void never_launched(const char *in) {
  char b[8];
  memcpy(b, in, N); // expect: overwrite
}
template __global__ void never_launched<16>(const char *);
__global__ void dispatches(uint64_t *out) { *out = dispatch(1.0f) + dispatch(1.0); }

void lambdas(const char *in) {
  char b[16];
  size_t n = 16;
  auto by_value = [&b, n, in] { memcpy(b, in, n); };
  n = 32;
  by_value();
  auto fixed = [&] { memcpy(b, in, 32); }; // expect: overwrite
  fixed();
  auto sized = [&](auto *p, size_t bytes) { memcpy(p, in, bytes); };
  sized(b, n); // expect: overwrite
  auto shrink = [&] { n = 8; };
  shrink();
  memcpy(b, in, n);
}

static void release(void *p) { free(p); }
template <class T> void reset(T *&p) { delete p; p = nullptr; }
static int *numbers(int n) { return new int[n]; }
static int spare;

void helpers_release() {
  release(new int); // expect: mismatched-free
  release(&spare); // expect: invalid-free
  int *p = numbers(4);
  memset(p, 0, 32); // expect: overwrite
  delete p; // expect: mismatched-free
  int *q = new int;
  reset(q);
  reset(q);
  void *r = malloc(4);
  release(r);
  release(r); // expect: double-free
  float *m = MAKE(float, 4);
  DROP(m);
  DROP(m);
  int *n = new (std::nothrow) int[4];
  delete n; // expect: mismatched-free
  size_t *one = new size_t(4);
  delete[] one; // expect: mismatched-free
  free((void *)"text"); // expect: invalid-free
  free(nullptr);
  free(nullptr);
}

int cleanup(size_t n) {
  void *a = malloc(n), *b = nullptr;
  if (cudaMalloc(&b, n) != cudaSuccess) {
    free(a);
    goto done;
  }
  cudaFree(b);
done:
  free(a); // expect: double-free
  return 0;
}

void hidden_agreements(size_t n) {
  int *p = ask() ? new int : (int *)malloc(4);
  if (ask()) delete p;
  else free(p);
  char *q = (char *)malloc(n);
  if (n > 100) {
    free(q);
    fatal("too large");
  }
  free(q);
  refill(&q);
  free(q);
  char *r = (char *)malloc(n);
  bool freed = false;
  if (n > 8) { free(r); freed = true; }
  if (!freed) free(r);
}

struct Link { Link *next; };
struct Item { int key; Link link; };

void container_of(Item *item) {
  Link *link = &item->link;
  free((char *)link - offsetof(Item, link));
}

void asserted(const char *in, size_t n) {
  char b[8];
  size_t size = n > 8 ? 16 : 8;
  assert(n <= 8);
  memcpy(b, in, size);
}

template <class T> __device__ uint64_t by_size(T value) {
  switch (sizeof(T)) {
  case 8: return raw(value);
  default: return 0;
  }
}
__global__ void switches(uint64_t *out) { *out = by_size('a') + by_size(1LL); }

void counts(const char *in, size_t n, unsigned copies) {
  char *p = (char *)malloc(n), *half = (char *)malloc(n / 2);
  memcpy(half, in, n); // expect: overwrite
  if (copies <= 1) memcpy(p, in, n * copies);
  free(p);
  free(half);
}

void clamped(const char *in, int n) {
  char b[8];
  memcpy(b, in, min(n, 8));
  memcpy(b, in, min(n, 16)); // expect: overwrite
}
