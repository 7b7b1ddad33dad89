template <class T, int N> struct Row { T items[N]; };
int pick(int, unsigned long, int);
template <int M> int sum(int i)
{
    constexpr unsigned long levels = 256;
    constexpr int twice = M * 2;
    Row<Row<int, 2>, levels> first;
    Row<int, twice> second;
    float third[twice];
    // These stay: here the constant's type counts, or its value is not that of its initialiser.
    constexpr unsigned char wrapped = M + 256;
    Row<int, wrapped> fourth;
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
