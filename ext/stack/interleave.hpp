// Moving matrices into lanes and back: entry (i, j) of matrix l is lane l of element (i, j).
#pragma once

#include "core/view.hpp"

namespace lanewise {

// `count` matrices, `step` bytes apart.
template <class T>
struct Matrices {
  View<T> first;
  Index step;
  int count;
};

// Spare lanes repeat the last matrix. With `lower`, entries above the diagonal may be left out.
template <LaneElement E>
void interleave(const Matrices<Scalar<E>>& from, const View<E>& to, bool lower);

template <LaneElement E>
void deinterleave(const View<E>& from, const Matrices<Scalar<E>>& to);

}  // namespace lanewise
