__device__ void read(int *);
__device__ int hide(float x, const int *p, int &alias)
{
    int y = *p;
    // These stay.
    const int size = 4;
    int row[size], other = 1;
    int given = 0;
    read(&given);
    return y;
}
