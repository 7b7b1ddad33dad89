// Sizes and offsets that come from loops.
#include <cstdint>
#include <cstdlib>
#include <cstring>

__global__ void counted(const char *in) {
  char block[64];
  for (int i = 0; i < 8; i++) memcpy(block + 8 * i, in, 8);
  for (int i = 0; i <= 8; i++) memcpy(block + 8 * i, in, 8); // expect: overwrite
#pragma unroll
  for (int at = 0; at < 64; at += 24) memcpy(&block[at], in, 24); // expect: overwrite
  for (int i = 7; i >= 0; --i) memcpy(block + 8 * i, in, 8);
  for (int i = 0; i < 16; i++)
    if (i < 8) memcpy(block + 8 * i, in, 8);
  for (int i = 0; i < 1000; i++) {
    memcpy(block + 8 * i, in, 8);
    if (i == 7) break;
  }
  for (int i = 0; i < 1000; i++) memcpy(block + 8 * (i % 8), in, 8);
  for (int size = 1; size <= 128; size *= 2) memset(block, 0, size); // expect: overwrite
  int total = 0;
  for (int i = 0; i < 5; i++) total += 16;
  memcpy(block, in, total); // expect: overwrite
}

void long_loops(const char *in) {
  static char page[4096];
  for (int i = 0; i < 1024; i++) memcpy(page + 4 * i, in, 4);
  for (int i = 0; i < 1025; i++) memcpy(page + 4 * i, in, 4); // expect: overwrite
  char *at = page;
  int left = 2000;
  while (left--) {
    memcpy(at, in, 4); // expect: overwrite
    at += 4;
  }
  int used = 0;
  for (int i = 0; i < 100000; i++) {
    memcpy(page + used, in, 8);
    used += 8;
    if (used == sizeof page) used = 0;
  }
  for (char *p = page; p != page + sizeof page; p += 16) memset(p, 0, 16);
}

void open_loops(const int *in, int n, size_t length) {
  int one[1], few[4], kept = 0;
  for (int i = 0; i < n; i++) memcpy(one + i, in, 4);
  memcpy(one, in, n * sizeof(int));
  for (int i = 0; i < 16; i++) {
    if (i >= n) break;
    memcpy(few + i, in, 4);
  }
  for (int i = 0; i < 16; i++)
    if (in[i]) memcpy(few + kept++, in, 4);
  char chunk[64];
  while (length > 0) {
    size_t step = length < 64 ? length : 64;
    memcpy(chunk, in, step);
    length -= step;
  }
}

void symbolic_bounds(const int *in, int n) {
  int *all = (int *)malloc(n * sizeof(int));
  for (int i = 0; i < n; i++) memcpy(all + i, in, sizeof(int));
  for (int i = 0; i <= n; i++) memcpy(all + i, in, sizeof(int)); // expect: overwrite
  for (int i = 0; i < n; i++) all[i] = i;
  memcpy(all, in, 16);
  memcpy(all, in, n * sizeof(int64_t)); // expect: overwrite
  free(all);
}

void releases(int n) {
  int *once = new int;
  for (int i = 0; i < n; i++) delete once; // expect: double-free
  int *last = new int;
  for (int i = 0; i < n; i++)
    if (i == n - 1) delete last;
  int *rows[4];
  for (int i = 0; i < 4; i++) rows[i] = new int[8];
  for (int i = 0; i < 4; i++) free(rows[i]); // expect: mismatched-free
  int *each = nullptr;
  for (int i = 0; i < n; i++) {
    delete[] each;
    each = new int[i];
  }
  delete[] each;
  int *walked = (int *)malloc(n * sizeof(int));
  for (int i = 0; i < n; i++) *walked++ = 0;
  free(walked); // expect: invalid-free
}

void jagged(int n) {
  float **rows = new float *[n];
  for (int i = 0; i < n; i++) rows[i] = new float[n];
  for (int i = 0; i < n; i++) delete rows[i]; // expect: mismatched-free
  delete[] rows;
}

__global__ void block_stride(const float *in) {
  __shared__ float tile[256];
  for (int i = threadIdx.x; i < 64; i += blockDim.x) memcpy(tile + 4 * i, in, 16);
  for (int i = threadIdx.x; i < 128; i += blockDim.x) memcpy(tile + 4 * i, in, 16); // expect: overwrite
}
