template <class T> struct Base { T x; };
class Derived : public Base<int> {
public:
  struct Bits { unsigned raw; };
};
__global__ void k(Derived d, Derived::Bits b, int *p) { *p = d.x + b.raw; }
