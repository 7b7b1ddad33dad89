__global__ void k(int *p, int n) { p[1] = p[n] * 3; }
