template <class T, int N> struct Row { T items[N]; };
int pick(int, unsigned long, int);
#define LANES 32
template <int M> int sum(int i)
{
    constexpr unsigned long levels = 256;
    constexpr int wrapped = (unsigned char)300, lanes = LANES * 2;
    Row<Row<int, 2>, levels> first;
    Row<int, wrapped> second;
    float third[lanes];
    // These stay: the value is open, or this is no template argument or bound.
    constexpr int twice = M * 2;
    Row<int, twice> fourth;
    const int start = i;
    i++;
    third[start] = 0;
    return pick(1, levels, 2) + (i < levels);
}
int shadowed()
{
    constexpr int n = 4;
    {
        constexpr int n = 8;
        return sizeof(Row<int, n>);
    }
}
// These stay: each has another value in another configuration.
#ifndef DEPTH
#define DEPTH 4
#endif
#ifdef __CUDA_ARCH__
using word = int;
#else
using word = long;
#endif
constexpr int hidden = 2;
int configured()
{
#ifdef WIDE
    constexpr int bins = 1024;
    constexpr int hidden = 3;
#else
    constexpr int bins = 16;
#endif
    constexpr int derived = bins * 2, deep = DEPTH, bytes = sizeof(word);
    return sizeof(Row<int, bins>) + sizeof(Row<int, derived>) + sizeof(Row<int, deep>) +
           sizeof(Row<int, bytes>) + sizeof(Row<int, hidden>);
}
int instances() { return sum<1>(0) + sum<2>(0); }
template int sum<3>(int);
