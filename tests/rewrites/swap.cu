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
typedef volatile int Register;
struct Device { Register status, data; };
struct Queue { __device__ int operator[](int); __device__ operator int(); };
__device__ int depth;
#define OUTER depth
__device__ void in_order(Device *device) { int a = device->status; int b = device->data; }
__device__ void overloaded(Queue queue) { int a = queue[0]; int b = queue[1]; }
__device__ void converted(Queue one, Queue other) { int a = one; int b = other; }
__device__ void hiding() { int a = OUTER; int depth = 2; }
template <class T> __device__ void open(T *p) { int a = p[0]; int b = p[1]; }
// These change places.
__device__ void coordinates() { int lane = threadIdx.x & 31; int block = blockIdx.x; }
