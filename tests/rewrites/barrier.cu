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
