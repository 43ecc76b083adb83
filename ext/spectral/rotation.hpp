// Plane rotations.
#pragma once

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// c·f + s·g = r and c·g − s·f = 0, with r ≥ 0.
template <class V>
struct Rotation {
  V c, s, r;
};

// For f and g whose squares do not overflow. Lanes that are not `active` get c = 1 and s = 0.
template <class V>
LW_INLINE Rotation<V> make_rotation(V f, V g, Truth<V> active) {
  const V square = fma(f, f, g * g);
  const Truth<V> tiny = active & (square < V(kSmallestNormal<V> / kEpsilon<V>));
  V root = sqrt(square), r = root;
  if (any(tiny)) [[unlikely]] {
    const V scale = select(tiny, unit_scale(max(abs(f), abs(g))), V(1));
    f *= scale;
    g *= scale;
    root = sqrt(fma(f, f, g * g));
    r = root * unit_scale(scale);
    active = active & (root != V(0));
  }
  const V inverse = V(1) / root;
  return {select(active, f * inverse, V(1)), select(active, g * inverse, V(0)), r};
}

// Columns i and i + 1 of z, which may be empty.
template <class E>
LW_INLINE void rotate_columns(const View<E>& z, Index i, const Rotation<Real<E>>& g) {
  rotate(z.rows, g.c, g.s, z.at(0, i), z.at(0, i + 1));
}

}  // namespace lanewise
