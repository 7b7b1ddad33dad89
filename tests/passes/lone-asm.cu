__device__ int twice(int x) { return 2 * x; }
__global__ void k(unsigned long long surface, float *out, int x) {
  asm volatile("bar.sync 0;");
  float y;
  asm volatile("suspect.f32 %0, [%1], %2, %3;" : "=f"(y) : "l"(surface), "r"(twice(x)), "n"(2 + 2));
  *out = y;
}
