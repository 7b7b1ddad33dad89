// The gradient of a Gaussian convolution, as a user of KeOps would build it.
#include <keops_includes.h>

namespace keops {
using X = Var<0, 3, 0>;
using Y = Var<1, 3, 1>;
using B = Var<2, 3, 1>;
using G = Var<3, 3, 0>;
using Gaussian = Scal<Exp<Minus<SqDist<X, Y>>>, B>;
using F = Sum_Reduction<Grad<Gaussian, X, G>, 0>;
}

#define FORMULA_OBJ_STR "Grad(Exp(-SqDist(x, y)) * b, x, g)"
#define VAR_ALIASES_STR ""

#include <core/link_autodiff.cu>
