struct Half2 { short x, y; };
__global__ void k(unsigned *p) {
  Half2 h;
  *reinterpret_cast<unsigned *>(&(h)) = p[0];
  p[1] = *(const unsigned *)&h;
}
