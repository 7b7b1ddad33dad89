#pragma library
namespace lib {
template <class T> __global__ void fill(T *p) { *p = T(); }
template <class T> void clear(T *p) { fill<T><<<1, 1>>>(p); }
}
#pragma user
struct Cell { int x; };
void reset(Cell *cells) { lib::clear(cells); }
template <class T> __global__ void scale(T *p, T by) { p->x *= by.x; }
template __global__ void scale(Cell *, Cell);
