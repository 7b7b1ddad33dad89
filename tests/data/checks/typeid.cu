// A branch on the type, as code from before `if constexpr` has it. The labels are model-labelled.
#include <cstring>
#include <typeinfo>

template <class Real> void fill(const void *from) {
  Real values[4];
  if (typeid(Real) == typeid(double)) memcpy(values, from, 4 * sizeof(double));
  char tag[2];
  memcpy(tag, from, 4); // expect: overwrite
}

void use(const void *from) { fill<float>(from); }
