// The spellings of the C library's functions, std::array, references and rows.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cuda/std/array>
#include <cuda/std/cstring>

#define KEY_BYTES 32
constexpr int kWords = 8;
enum { BLOCK = 64 };

__global__ void spellings(const char *in, char *out) {
  char key[16];
  std::memcpy(key, in, KEY_BYTES); // expect: overwrite
  cuda::std::memcpy(out, key, BLOCK); // expect: overread
  cuda::std::memset(key, 0, kWords * sizeof(int)); // expect: overwrite
  cuda::std::memmove(key + 8, key, 9); // expect: overwrite
  __builtin_memcpy(out, key, 17); // expect: overread
  __builtin_memset(key, 0, 17); // expect: overwrite
  __builtin_memcpy(out, key, 16);
  cuda::std::array<int, 4> lanes;
  memcpy(lanes.data(), in, 20); // expect: overwrite
  memcpy(lanes.data(), in, lanes.size() * sizeof(int));
}

bool compare(const unsigned char *digest) {
  unsigned char expected[20] = {};
  if (std::memcmp(digest, expected, 32) == 0) return true; // expect: overread
  if (memcmp(expected, "abc", 8) == 0) return true; // expect: overread
  return __builtin_memcmp(expected, digest, sizeof expected) == 0;
}

void standard_arrays(const float *in, std::array<float, 4> &kept) {
  std::array<float, 8> a{};
  std::memcpy(a.data(), in, 16 * sizeof(float)); // expect: overwrite
  std::memcpy(a.data(), in, a.size() * sizeof(float));
  std::memcpy(a.data(), in, a.size() * sizeof(double)); // expect: overwrite
  std::memcpy(&a[4], in, sizeof a); // expect: overwrite
  std::memcpy(&a[4], in, sizeof a / 2);
  std::memcpy(&a, in, sizeof a);
  std::memcpy(a.begin() + 6, in, 12); // expect: overwrite
  std::memcpy(kept.data(), a.data(), sizeof a); // expect: overwrite
  std::memcpy(kept.data(), std::data(a), std::size(kept) * sizeof(float));
}

struct Digest { std::array<uint8_t, 16> bytes; int rounds; };

void member_array(Digest *d, const void *in) {
  std::memcpy(d->bytes.data(), in, 32); // expect: overwrite
  std::memcpy(d->bytes.data(), in, d->bytes.size());
}

__device__ void references(const float &x, uint32_t (&words)[4], char *out) {
  memcpy(out, &x, 8); // expect: overread
  memset(words, 0, 32); // expect: overwrite
  memset(words, 0, sizeof words);
  uint16_t tag = 0;
  uint16_t &alias = tag;
  memcpy(&alias, out, 4); // expect: overwrite
}

__global__ void rows(const float *in, int i) {
  float m[4][8];
  memcpy(m[3], in, 16 * sizeof(float)); // expect: overwrite
  memcpy(m[1], in, 10 * sizeof(float)); // expect: overwrite
  memcpy(m[1], in, 8 * sizeof(double)); // expect: overwrite
  memcpy(m[i], in, sizeof m); // expect: overwrite
  memcpy(m[i], in, 16 * sizeof(float)); // expect: overwrite
  memcpy(m[i], in, sizeof m[i]);
  memcpy(m[2 * i], in, 16 * sizeof(float));
  memcpy(m[i], in, 2 * sizeof m[0]);
  memcpy(m[0], in, sizeof m);
  memcpy(m[2], in, 2 * sizeof m[0]);
  memcpy(&m[1][0], in, 24 * sizeof(float));
  for (auto &row : m) memset(row, 0, 64); // expect: overwrite
}

struct Pose { int id; float x, y, z; float rest[4]; };
struct Outer { Pose pose; int flags; };

__global__ void spans(Pose *p, Outer *o, const float *in, float4 *v) {
  memcpy(&p->x, in, 3 * sizeof(float));
  memset(&p->x, 0, sizeof(Pose) - offsetof(Pose, x));
  memset(&p->id, 0, offsetof(Pose, rest));
  memcpy(&o->pose.id, in, sizeof(Pose));
  memcpy(&o->pose.id, in, sizeof(Outer));
  memcpy(&o->pose, in, sizeof(Pose) + 8); // expect: overwrite
  memcpy(&p->y, in, sizeof(double)); // expect: overwrite
  memcpy(&v->x, in, 16);
  memcpy(p->rest + 2, in, 12); // expect: overwrite
  Pose local[2];
  memcpy(&local[0], in, sizeof local);
  memcpy(&local[1], in, sizeof local); // expect: overwrite
}

void guards(const char *in, size_t n, int mode) {
  char line[64];
  memcpy(line, in, n);
  if (n <= sizeof line) memcpy(line, in, n);
  memcpy(line, in, std::min(n, sizeof line));
  memcpy(line, in, n < 64 ? n : 64);
  memcpy(line, in, std::min<size_t>(n, 128)); // expect: overwrite
  if (n > sizeof line) memcpy(line, in, n); // expect: overwrite
  memcpy(line + n % 64, in, 64 - n % 64);
  char small[8];
  char *target = mode == 1 ? line : small;
  switch (mode) {
  case 1: memcpy(target, in, 64); break;
  case 2: memcpy(target, in, 16); break; // expect: overwrite
  default: memcpy(target, in, 8);
  }
  if (false) memcpy(small, in, 64);
  target = line;
  memcpy(target, in, 64);
  const char *cursor = small;
  memcpy(&cursor, in, sizeof cursor);
}

struct Body { int length; char bytes[1]; };
struct Message { int kind; Body body; };
struct Keys { char secret[8]; char salt[8]; };

void nested(Message *m, Keys *k, const char *in) {
  memcpy(m->body.bytes, in, 100);
  memcpy(k->secret, in, sizeof *k);
  memcpy(k->secret, in, 16); // expect: overwrite
  Message local;
  memcpy(local.body.bytes, in, 100); // expect: overwrite
  Body *b = (Body *)malloc(sizeof(Body) + 16);
  memcpy(b->bytes, in, 64); // expect: overwrite
  free(b);
}
