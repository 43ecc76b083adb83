// Lanes sweep together, each over its own block. Outside it a lane's rotation is the identity and
// its entries are not written, so no lane depends on another.
#include "spectral/qr_iteration.hpp"

#include "spectral/deflation.hpp"
#include "spectral/rotation.hpp"
#include "spectral/sorting.hpp"

namespace lanewise {
namespace {

// Sweeps allowed for each row; two or three are usual.
inline constexpr Index kSweepsPerRow = 40;

// The eigenvalue of [a b; b c] that is nearer c.
template <class V>
LW_INLINE V wilkinson_shift(V a, V b, V c) {
  const V half_gap = (a - c) * V(0.5);
  return c - b * b / (half_gap + copysign(sqrt(fma(half_gap, half_gap, b * b)), half_gap));
}

// One QR step on T − shift·I, by chasing a bulge from the top of the block to the bottom. Each
// diagonal entry changes by small corrections that cancel in the trace.
template <class E, class V>
LW_INLINE void tridiagonal_sweep(const Block<V>& block, V shift, V* d, V* e, const View<E> z) {
  V c = 1, s = 0, pivot = 0;
  for (Index i = block.top; i < block.bottom; ++i) {
    const Truth<V> active = block.rotates(i), starts = block.first == V(Base<V>(i));
    const V bulge = select(starts, e[i], s * e[i]), coupling = c * e[i];
    const Rotation<V> g = make_rotation(select(starts, d[i] - shift, pivot), bulge, active);
    if (i > 0) e[i - 1] = select(active & !starts, g.r, e[i - 1]);
    c = g.c;
    s = g.s;
    const V t = fma(d[i + 1] - d[i], s, c * (coupling + coupling));
    const V moved = select(active, s * t, V(0));
    pivot = fma(c, t, -coupling);
    d[i] += moved;
    d[i + 1] -= moved;
    e[i] = select(active, pivot, e[i]);
    rotate_columns(z, i, g);
  }
}

// Wilkinson's shift for BBᵀ, where B ends in [f g; 0 h]: the singular value of that corner whose
// square is nearer h². Always to take the smaller can stall midway between two values. They follow
// from σ₁ ± σ₂ = hypot(|f| ± |h|, g) and σ₁σ₂ = |fh|.
template <class V>
LW_INLINE V singular_shift(V f, V g, V h) {
  const V sum = abs(f) + abs(h), difference = abs(f) - abs(h);
  const V larger = (sqrt(fma(sum, sum, g * g)) + sqrt(fma(difference, difference, g * g))) * V(0.5);
  return select(fma(f, f, g * g) < h * h, larger, abs(f * h) / larger);
}

// One Golub–Kahan step, a QR step on BᵀB − shift²·I, in the lanes where `wanted` holds.
template <class E, class V>
LW_INLINE void shifted_sweep(const Block<V>& block, Truth<V> wanted, V shift, V* d, V* e,
                             const View<E> u, const View<E> v) {
  V f = 0, bulge = 0;
  for (Index i = block.top; i < block.bottom; ++i) {
    const Truth<V> active = wanted & block.rotates(i), starts = block.first == V(Base<V>(i));
    const V upper = d[i], beside = e[i], lower = d[i + 1];
    const Rotation<V> right = make_rotation(select(starts, (upper - shift) * (upper + shift), f),
                                            select(starts, upper * beside, bulge), active);
    if (i > 0) e[i - 1] = select(active & !starts, right.r, e[i - 1]);
    const V top = fma(right.c, beside, -(right.s * upper)), bottom = right.c * lower;
    const Rotation<V> left =
        make_rotation(fma(right.c, upper, right.s * beside), right.s * lower, active);
    f = fma(left.c, top, left.s * bottom);
    d[i] = select(active, left.r, upper);
    e[i] = select(active, f, beside);
    d[i + 1] = select(active, fma(left.c, bottom, -(left.s * top)), lower);
    if (i + 1 < block.bottom) {
      bulge = left.s * e[i + 1];
      e[i + 1] *= left.c;
    }
    rotate_columns(v, i, right);
    rotate_columns(u, i, left);
  }
}

// The same with no shift, arranged so that nothing is subtracted (Demmel and Kahan). It carries a
// zero on the diagonal to the bottom, where a shifted step would stall.
template <class E, class V>
void zero_shift_sweep(const Block<V>& block, Truth<V> wanted, V* d, V* e, const View<E> u,
                      const View<E> v) {
  Rotation<V> right{1, 0, 0}, left{1, 0, 0};
  for (Index i = block.top; i < block.bottom; ++i) {
    const Truth<V> active = wanted & block.rotates(i), starts = block.first == V(Base<V>(i));
    const Truth<V> ends = active & (block.last == V(Base<V>(i + 1)));
    right = make_rotation(d[i] * right.c, e[i], active);
    if (i > 0) e[i - 1] = select(active & !starts, left.s * right.r, e[i - 1]);
    left = make_rotation(left.c * right.r, d[i + 1] * right.s, active);
    const V remainder = d[i + 1] * right.c;
    d[i] = select(active, left.r, d[i]);
    e[i] = select(ends, remainder * left.s, e[i]);
    d[i + 1] = select(ends, remainder * left.c, d[i + 1]);
    rotate_columns(v, i, right);
    rotate_columns(u, i, left);
  }
}

// Calls sweep(block) until nothing is left to deflate. Rounding in the shift can stall a cluster
// just above the tolerance, so that creeps up with the sweeps: by half in an ordinary run.
template <class V>
LW_INLINE Truth<V> iterate(Index n, V* d, V* e, Base<V> tolerance, auto sweep) {
  const Base<V> loosening = tolerance / Base<V>(4 * n);
  Index end = n - 1;
  for (Index sweeps = 0;; ++sweeps) {
    const Block<V> block = deflate(end, d, e, tolerance + loosening * Base<V>(sweeps));
    if (block.bottom == 0 || sweeps == kSweepsPerRow * n) return !block.unfinished();
    if (ScalarElement<V> && (sweeps + 1) % tuning::kSweepsPerCheckpoint == 0) checkpoint();
    sweep(block);
    end = block.bottom;
  }
}

}  // namespace

template <class E>
Truth<E> tridiagonal_qr(Index n, Real<E>* d, Real<E>* e, const View<E>& z) {
  using V = Real<E>;
  // A neighbour's sweep would turn −0 into 0, and the sign of a zero can decide the shift.
  for (Index i = 0; i < n; ++i) d[i] += V(0);
  const Truth<E> converged =
      iterate(n, d, e, kEpsilon<V> / 4, [&](const Block<V>& b) LW_INLINE_LAMBDA {
        tridiagonal_sweep(b, wilkinson_shift(b.corner[0], b.beside, b.corner[1]), d, e, z);
      });
  sort_spectrum(n, d, false, z);
  return converged;
}

template <class E>
Truth<E> bidiagonal_qr(Index n, Real<E>* d, Real<E>* e, const View<E>& u, const View<E>& v) {
  using V = Real<E>;
  const Truth<E> converged = iterate(n, d, e, kEpsilon<V>, [&](const Block<V>& b) LW_INLINE_LAMBDA {
    // A shift is lost in rounding when a diagonal entry is below the block's precision.
    const Truth<V> unshifted = b.unfinished() & (b.least <= b.greatest * V(kEpsilon<V>));
    if (any(unshifted)) zero_shift_sweep(b, unshifted, d, e, u, v);
    if (!any(b.unfinished() & !unshifted)) return;
    const V shift = singular_shift(b.corner[0], b.beside, b.corner[1]);
    shifted_sweep(b, !unshifted, shift, d, e, u, v);
  });
  for (Index j = 0; j < n; ++j) {
    scale(v.rows, phase(d[j]), v.at(0, j));
    d[j] = abs(d[j]);
  }
  sort_spectrum(n, d, true, u, v);
  return converged;
}

#define LW_INSTANTIATE(E)                                                      \
  template Truth<E> tridiagonal_qr(Index, Real<E>*, Real<E>*, const View<E>&); \
  template Truth<E> bidiagonal_qr(Index, Real<E>*, Real<E>*, const View<E>&, const View<E>&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
