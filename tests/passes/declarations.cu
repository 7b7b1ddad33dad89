struct Pair { int a; int b; };
__global__ void k(int *p) {
  Pair pair{1, 2};
  p[0] = pair.a;
  p[1] = pair.b;
}
