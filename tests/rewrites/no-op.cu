__device__ void device(int *p)
{
    if (*p)
        *p = 1;
}
void host(int *p) { *p = 2; }
