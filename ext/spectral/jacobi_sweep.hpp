// What the one-sided and two-sided Jacobi methods share: the rotations and their order.
//
// A sweep meets every pair of columns once, in the modulus ordering: round r has the pairs with
// i + j ≡ r (mod n). That converges as the row-cyclic ordering does (Luk and Park), and the pairs
// of a round are disjoint. It is used twice over: between blocks of columns, and inside a block.
#pragma once

#include <algorithm>
#include <numeric>

#include "core/tuning/jacobi.hpp"
#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// Convergence is quadratic in the end; ten sweeps are usual.
inline constexpr int kMostJacobiSweeps = 100;

// Columns (x, y) ← (c·x − s̄·y, s·x + c·y), as three shears. Unlike c and s rounded apart, these
// have a determinant of exactly 1, so thousands of small rotations do not stretch the columns.
template <class T>
struct Shears {
  Index p, q;
  T outer, inner;  // −s̄/(1 + c) and s

  LW_INLINE void apply(auto& x, auto& y) const {
    x = fma(y, outer, x);
    y = fma(x, inner, y);
    x = fma(y, outer, x);
  }
};

// The smaller rotation that diagonalises [α γ; γ̄ β], given δ = (β − α)/2 and |γ|² > 0, both scaled
// clear of overflow and underflow. Each member is the function of the angle divided by |γ|.
template <class R>
struct JacobiAngle {
  R sine, tangent, half_tangent;

  LW_INLINE JacobiAngle(R delta, R gamma_squared) {
    const R radius = sqrt(fma(delta, delta, gamma_squared)), adjacent = abs(delta) + radius;
    const R hypotenuse = sqrt(2 * radius * adjacent), sign = copysign(R(1), delta);
    sine = sign / hypotenuse;
    tangent = sign / adjacent;
    half_tangent = sign / (hypotenuse + adjacent);
  }
};

// Zeroed storage whose columns are whole chunks, as shear_columns needs.
template <class T>
View<T> rotatable_matrix(Workspace& workspace, Index rows, Index cols) {
  const View<T> a = column_major<T>(workspace, round_up(rows, kChunk<T>), cols);
  set_zero(a.col_stride * cols, a.data);
  return a.row_range(0, rows);
}

// Applies the rotations in order. If they return to the same columns, it goes strip by strip.
template <class T>
__attribute__((noinline)) void shear_columns(const View<T>& matrix, const Shears<T>* rotations,
                                             Index count) {
  const View<T> a = matrix;
  const Index strip =
      count > tuning::kMostJacobiColumns ? tuning::kJacobiStripBytes / sizeof(T) : a.rows;
  for (Index top = 0; top < a.rows; top += strip) {
    const Index bottom = min(top + strip, a.rows);
    for (Index k = 0; k < count; ++k) {
      const Shears<T> rotation = rotations[k];
      T *const p = a.data + rotation.p * a.col_stride, *const q =
                                                           a.data + rotation.q * a.col_stride;
      for (Index i = top; i < bottom; i += kChunk<T>) {
        Chunk<T> x = load(p + i), y = load(q + i);
        rotation.apply(x, y);
        store(p + i, x);
        store(q + i, y);
      }
    }
  }
}

// Two blocks of columns, each of which is to meet all those of the other; or one, to meet its own.
struct Meeting {
  struct Pair {
    int p, q;  // places in `columns`
  };
  static constexpr Index kMostPairs = tuning::kMostJacobiColumns / 2;

  Index columns[tuning::kMostJacobiColumns];
  int size = 0, first_size;

  int rounds() const { return first_size; }

  // Fills `pairs` and returns their number.
  int round(int r, Pair* pairs) const {
    int count = 0;
    for (int p = 0; p < first_size; ++p) {
      const int q = r >= p ? r - p : r - p + first_size;
      if (size == first_size ? p < q : first_size + q < size) {
        pairs[count++] = {p, size == first_size ? q : first_size + q};
      }
    }
    return count;
  }
};

// The meetings of one sweep over n columns. Those of one step are disjoint and cover all columns.
class JacobiOrdering {
 public:
  explicit JacobiOrdering(Index n)
      : n_(n), block_(tuning::jacobi_block(n)), blocks_(ceil_div(n, block_)) {}

  Index steps() const { return blocks_; }
  Index meetings(Index step) const { return step / 2 + 1 + (blocks_ - step) / 2; }
  Index most_rotations() const { return block_ * block_; }

  // Blocks i ≤ j with i + j = step come first, and then those with i + j = step + blocks.
  Meeting meeting(Index step, Index number) const {
    const bool wraps = number > step / 2;
    const Index i = wraps ? number - step / 2 + step : number;
    const Index j = step - i + (wraps ? blocks_ : 0);
    Meeting m;
    const auto add = [&](Index b) {
      for (Index c = b * block_; c < min((b + 1) * block_, n_); ++c) m.columns[m.size++] = c;
    };
    add(i);
    m.first_size = m.size;
    if (j != i) add(j);
    return m;
  }

 private:
  Index n_, block_, blocks_;
};

// The numbers 0 … n − 1 in the order of their keys, ties as they stand.
template <class R>
Index* sorted_order(Workspace& workspace, Index n, const R* keys, bool descending) {
  Index* const order = workspace.take<Index>(n);
  std::iota(order, order + n, 0);
  std::sort(order, order + n, [&](Index i, Index j) {
    return keys[i] == keys[j] ? i < j : (keys[i] > keys[j]) == descending;
  });
  return order;
}

}  // namespace lanewise
