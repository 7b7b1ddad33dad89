__global__ void k(int *p, int n) {
  for (int i = 0; i < n; i++) {
    if (n) p[i] = 1; else p[i] = 2;
  }
}
