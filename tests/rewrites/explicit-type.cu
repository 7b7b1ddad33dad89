struct Pair { int a, b; };
__device__ Pair make(int a);
__device__ int &slot();
__device__ int either(int);
__device__ float either(float);
#ifdef PRECISE
__device__ double measure();
#else
__device__ float measure();
#endif
template <class T> __device__ void types(void *raw, T open)
{
    auto count = 3;
    const auto scale = 0.5f;
    auto *words = static_cast<unsigned *>(raw);
    auto copy = slot();
    auto &alias = slot();
    auto overloaded = either(1.f);
    auto from_library = sqrt(2.f);
    const auto fixed = static_cast<int *>(raw);
    // These stay.
    auto unknown = open;
    auto configured = measure();
    auto closure = [] {};
}
__device__ void hidden()
{
    struct Pair { char c; };
    auto pair = make(1);
    // This stays: its type has no name from outside.
    auto local = Pair{1};
}
// These stay, whichever instances there are.
template <class T> struct Box { __device__ void open(T value) { auto copy = value; } };
template struct Box<int>;
__device__ void instances() { types(nullptr, 1); [](auto value) { auto copy = value; }(1); }
