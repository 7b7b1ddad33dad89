struct Counter { __device__ Counter(int = 0) {} };
__device__ void split(int *p)
{
    int first = p[0];
    const int *next = p + 1;
    // These stay.
    const int fixed = p[1];
    static int once = 1;
    int &alias = p[2];
    Counter counter = 1;
    for (int i = 0; i < 2; i++)
        int inner = i;
}
using Alias = int &;
using Fixed = const int;
using Count = unsigned;
__device__ void through_aliases(int *p)
{
    Count count = *p;
    // These stay.
    Alias alias = *p;
    Fixed fixed = *p;
    auto deduced = *p;
}
