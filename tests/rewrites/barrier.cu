struct Job { int *counts; };
__device__ void hide(int *p)
{
    float x = *p;
    int *q = p + 1;
    Job job = {p};
    job.counts = q;
    // This stays: naming the target again would repeat its effect.
    *q++ = x;
}
// This stays: the host's asm has other constraints.
__host__ __device__ void both(int *p) { int x = *p; }
#ifdef PRECISE
using real = double;
#else
using real = float;
#endif
using index_t = unsigned short;
struct Flags { int on : 1; };
template <class T> __device__ void generic(T *p, Flags flags)
{
    T *lead = p;
    index_t narrow = *p;
    // Another configuration would need another constraint.
    real wide = *p;
    // These stay.
    constexpr int size = 4;
    flags.on = size;
}
