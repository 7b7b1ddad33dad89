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
__device__ int pick(int &), pick(long);
template <class T> __device__ T generic(T *shared, int at, int passed, int typed, int rare)
{
    T *lead = shared;
    lead = shared + 1;
    decltype(typed) other;
#ifdef RARE
    pick(rare);
#endif
    return lead[at] + pick(passed) + typed + rare;
}
