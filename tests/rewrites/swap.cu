__device__ int next();
__device__ void independent(int *p)
{
    int a = p[0];
    float b = float(p[1]) * 2;
}
// These stay.
__device__ void dependent(int *p)
{
    int a = p[0];
    int b = a + 1;
    int c = next();
    int d = p[1]++;
    int e = p[1];
}
