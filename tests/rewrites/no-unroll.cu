__device__ void loops(int *p)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            p[i] += j;
    if (*p) while (p[1]) p[1]--;
    // This stays.
#pragma unroll 1
    for (int i = 0; i < 4; i++) p[i] = 0;
}
