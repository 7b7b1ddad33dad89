__global__ void k(int **p, S s) { **p += (s.a); }
