__device__ int f(int *p) {
  int x = p[0];
  if (x) p[1] = x; else p[2] = 0;
  return 1;
}
