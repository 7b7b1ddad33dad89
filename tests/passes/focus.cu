__device__ int helper(int x) { return x + 1; }
template <class T> __global__ void guilty(T *p) {
  int unrelated = helper(2);
  p[1] = unrelated;
  int suspect = p[0];
  p[2] = suspect;
}
__global__ void other(int *p) { *p = helper(*p); }
int main() {
  int *p = nullptr;
  other<<<1, 1>>>(p);
  guilty<<<1, 1>>>(p);
  return 0;
}
