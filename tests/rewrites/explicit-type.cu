struct Pair { int a, b; };
__device__ Pair make(int a);
__device__ int &slot();
__device__ int either(int);
__device__ float either(float);
__device__ void types(void *raw)
{
    auto count = 3;
    const auto scale = 0.5f;
    auto *words = static_cast<unsigned *>(raw);
    auto pair = make(1);
    auto other = Pair{1, 2};
    // These stay.
    auto copy = slot();
    auto overloaded = either(1);
    const auto fixed = static_cast<int *>(raw);
    auto sum = make(1).a + either(1.f);
}
