extern struct { unsigned x; } threadIdx;
struct Cell { float mass, charge; };
__constant__ float weights[8];
__constant__ char bytes[3];
template <int N> __global__ void k(Cell *cells) {
  __shared__ Cell tile[N];
  __shared__ int count;
  tile[threadIdx.x] = cells[bytes[0]];
  cells->mass = weights[1];
  count = 0;
}
template __global__ void k<2>(Cell *);
template __global__ void k<16>(Cell *);
