// Francis's implicit double shift: a bulge is raised at the top of a Hessenberg matrix and chased
// down its diagonal by reflectors of order three.
//
// A chain of bulges moves one window at a time. Inside the window the reflectors are applied one by
// one and gathered into a matrix U, which updates the rest by matrix products.
#include "blas/gemm.hpp"
#include "core/tuning/schur.hpp"
#include "kernels/matrix.hpp"
#include "spectral/schur.hpp"
#include "spectral/short_reflector.hpp"

namespace lanewise {
namespace {

// Where a reflector goes: into H, as far as `reach` extends up and right, and into Z, whose column
// 0 stands for H's column `z_offset`.
template <class T>
struct Similarity {
  View<T> h;
  Range reach;
  View<T> z;
  Index z_offset;

  // For rows and columns from k on. H's rows below the reflector's own are left to the caller.
  template <int Order>
  LW_INLINE void apply(const ShortReflector<T, Order>& reflector, Index k, Range z_rows) const {
    const ShortReflector<T, Order> r = reflector;
    r.from_both_sides(h, k);
    r.from_left(h, k, {k + Order, reach.end});
    r.from_right(h, {reach.first, k}, k);
    r.from_right(z, z_rows, k - z_offset);
  }

  // Applies the reflector that takes (x, y) to (β, 0), and returns β.
  __attribute__((noinline)) T annihilate(T x, T y, Index k) const {
    T vector[2] = {x, y};
    apply(ShortReflector<T, 2>(vector), k, {0, z.rows});
    return vector[0];
  }
};

template <class T>
struct Bulge {
  EigenvaluePair<T> shifts;
  ShortReflector<T, 3> last;

  // Step k, from block.first to block.end − 2, reflects rows and columns k … k + 2. What that does
  // to row k + 3 waits for the next step, which lets bulges follow each other only two rows apart
  // (Karlsson, Kressner and Lang).
  __attribute__((noinline)) void step(const Similarity<T>& s, Range block, Index k, Range z_rows) {
    const View<T>& h = s.h;
    if (k + 2 == block.end) {
      h(k, k - 1) = s.annihilate(h(k, k - 1), std::exchange(h(k + 1, k - 1), T(0)), k);
      return;
    }
    T x[3];
    if (k == block.first) {
      first_column(h.from(k, k), x);
    } else {
      last.from_right_few(h, {k + 2, k + 3}, k - 1);
      LW_UNROLL for (int i = 0; i < 3; ++i) x[i] = std::exchange(h(k + i, k - 1), T(0));
    }
    last = ShortReflector<T, 3>(x);
    if (k > block.first) h(k, k - 1) = x[0];
    s.apply(last, k, z_rows);
  }

 private:
  // A multiple of (H − σ₁)(H − σ₂)e₀ that does not underflow.
  LW_INLINE void first_column(const View<T>& h, T (&x)[3]) const {
    using C = Eigenvalue<T>;
    const C first = C(h(0, 0)) - shifts.first, second = C(h(0, 0)) - shifts.second;
    const Real<T> scale = unit_scale(abs1(second) + abs1(h(1, 0)));
    const T below = h(1, 0) * scale;
    x[0] = as_entry<T>(first * (second * scale)) + h(0, 1) * below;
    x[1] = below * as_entry<T>(first + (C(h(1, 1)) - shifts.second));
    x[2] = below * h(2, 1);
  }
};

// A ← AU, or A·conj(U).
template <class T>
void multiply_in_place(const View<T>& a, const Conjugable<T>& u) {
  Workspace workspace;
  const Index n = u.rows;
  const View<T> old = a.row_stride == 1 ? column_major<T>(workspace, a.rows, n)
                                        : row_major<T>(workspace, a.rows, n);
  copy_on_this_thread<T>(a, old);
  gemm<T>(1, old, u, 0, a);
}

}  // namespace

template <class T>
void Schur<T>::reflect_pair(Index k, T x, T y) const {
  Similarity<T>{h, {0, h.rows}, z, 0}.annihilate(x, y, k);
}

template <class T>
void Schur<T>::double_sweep(Range block, const EigenvaluePair<T>& shifts) const {
  Bulge<T> bulge{shifts, {}};
  const Similarity<T> similarity{h, reach(block), z, 0};
  for (Index k = block.first; k + 1 < block.end; ++k) bulge.step(similarity, block, k, {0, z.rows});
}

template <class T>
void Schur<T>::update_around(Range block, Range window, const View<T>& u) const {
  const Range all = reach(block);
  const Index n = window.size();
  Workspace workspace;
  const View<T> u_rows = row_major<T>(workspace, n, n);
  copy_on_this_thread<T>(u, u_rows);
  const View<T> above = h.block(all.first, window.first, window.first - all.first, n);
  const View<T> right = h.block(window.first, window.end, n, all.end - window.end).t();
  const auto parts = [](const View<T>& a) { return ceil_div(a.rows, tuning::kFarPart); };
  const auto update = [&](const View<T>& a, Index part, const Conjugable<T>& factor) {
    const Index i = part * tuning::kFarPart, height = min(tuning::kFarPart, a.rows - i);
    if (height > 0) multiply_in_place<T>(a.row_range(i, height), factor);
  };
  // Tasks alternate between H and Z, so that each thread keeps to one of them and to its cache.
  const Index matrices = z.empty() ? 1 : 2, each = max(parts(above) + parts(right), parts(z));
  const int team = team_for(kFlops<T> * n * n * (z.rows + all.size() - n));
  parallel_for(matrices * each, team, [&](Index task) {
    const Index part = task / matrices;
    if (task % matrices == 1) return update(z.col_range(window.first, n), part, u);
    if (part < parts(above)) return update(above, part, u);
    update(right, part - parts(above), conjugated(u_rows));
  });
}

template <class T>
void Schur<T>::multishift_sweep(Range block, const EigenvaluePair<T>* shifts, Index pairs) const {
  Workspace workspace;
  Bulge<T>* const bulges = workspace.take<Bulge<T>>(pairs);
  for (Index b = 0; b < pairs; ++b) bulges[b].shifts = shifts[b];
  // At time t, bulge b takes step t − 2b. Moving the chain by its own length wastes the least.
  const Index chain = 2 * (pairs - 1), last_step = block.end - 2;
  const Index order = round_up(2 * chain + 4, 16), stride = order - chain - 2;
  const View<T> room = column_major<T>(workspace, order, order);
  for (Index start = block.first; start <= last_step + chain; start += stride) {
    const Index stop = min(start + stride, last_step + chain + 1);
    const Range window{max(start - chain, block.first), min(stop + 2, block.end)};
    const View<T> u = room.block(0, 0, window.size(), window.size());
    set_identity(u);
    const Similarity<T> similarity{h, window, u, window.first};
    for (Index t = start; t < stop; ++t) {
      for (Index b = max(ceil_div(t - last_step, 2), 0); b < pairs; ++b) {
        const Index k = t - 2 * b;
        if (k < block.first) break;
        // These columns of U are zero above where this bulge began, and below the first bulge.
        const Range filled{round_down(max(start - 2 * b - window.first, 0), kChunk<T>),
                           min(round_up(t + 3 - window.first, kChunk<T>), u.rows)};
        bulges[b].step(similarity, block, k, filled);
      }
    }
    update_around(block, window, u);
  }
}

#define LW_INSTANTIATE(T)                                                      \
  template void Schur<T>::reflect_pair(Index, T, T) const;                     \
  template void Schur<T>::double_sweep(Range, const EigenvaluePair<T>&) const; \
  template void Schur<T>::update_around(Range, Range, const View<T>&) const;   \
  template void Schur<T>::multishift_sweep(Range, const EigenvaluePair<T>*, Index) const;
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
