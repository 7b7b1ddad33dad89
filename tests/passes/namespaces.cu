namespace a { namespace b { struct S {}; } }
namespace a { using b::S; }
using namespace a;
__global__ void k(a::S, a::b::S) {}
