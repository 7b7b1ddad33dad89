typedef struct { int x; } Point;
template <class T> using Pointer = T *;
typedef unsigned long Size;
__global__ void k(Pointer<Point> p, Size i) { p[i].x = 0; }
