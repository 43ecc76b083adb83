// Products by the route that suits their shape.
#pragma once

#include "blas/blocked.hpp"

namespace lanewise {

// C ← αAB + βC, as gemm, but much faster where a side is short. How an entry is rounded depends on
// the shapes and strides, though never on the threads.
template <class T>
void multiply(const Product<T>& p, Extras<T> extras = {});

template <ScalarElement T>
LW_INLINE void multiply(Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b,
                        Coefficient<T> beta, const View<T>& c) {
  multiply<T>({alpha, a, b, beta, c});
}

// Copies `count` matrices that are `step` entries apart. Gives the first, and the copies' step.
// They are row-major whatever the count, which must not choose a route and with it the rounding.
template <class T>
Conjugable<T> dense_copies(const Conjugable<T>& x, Index count, Index& step, Workspace& workspace);

// A run of products that are small (see tuning::is_small_product), on this thread. C has contiguous
// rows.
template <class T>
void multiply_small(const Product<T>& first, const Run& run);

}  // namespace lanewise
