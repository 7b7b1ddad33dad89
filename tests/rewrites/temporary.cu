#define TWICE(x) ((x) + (x))
__device__ int next(int x);
__device__ int &slot(int x);
__device__ int split(int *p, int x)
{
    p[0] = next(next(x)) + 1;
    float root = 1 + sqrtf(x);
    // These stay: the call may run later, twice or never, or gives a reference.
    p[1] = x && next(x);
    p[2] = TWICE(next(x));
    p[3] = slot(x)++;
    p[4] = sizeof(next(x));
    if (x)
        p[5] = next(x) + 1;
    return next(x) * 2;
}
