__device__ void device(int *p)
{
    if (*p)
        *p = 1;
}
void host(int *p) { *p = 2; }
#define OTHERWISE else *p = 3; *p = 4;
// Only the first of each may have a statement before it.
__device__ void tangled(int *p)
{
    if (*p)
        *p = 1;
    OTHERWISE
#ifdef CAREFUL
    if (p)
#endif
        *p = 5;
}
