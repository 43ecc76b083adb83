// Aggressive early deflation. Bringing a trailing window to Schur form turns the one entry that
// joins it to the rest into a column, the spike. An eigenvalue at the bottom whose entry of the
// spike is negligible has converged; any other is moved to the top, to let the next one be tried.
#include "blas/gemm.hpp"
#include "kernels/matrix.hpp"
#include "spectral/hessenberg.hpp"
#include "spectral/schur.hpp"
#include "spectral/short_reflector.hpp"

namespace lanewise {
namespace {

// Exchanges the eigenvalues at k and k + 1, by bringing the second one's vector to the front.
template <class T>
void exchange_single(const Schur<T>& s, Index k) {
  const View<T>& t = s.h;
  const T first = t(k, k), second = t(k + 1, k + 1);
  s.reflect_pair(k, t(k, k + 1), second - first);
  t(k, k) = second, t(k + 1, k) = 0, t(k + 1, k + 1) = first;
}

// The same for blocks A and B of orders p and q in [A C; 0 B] (Bai and Demmel). With AX − XB = C,
// the columns of [−X; I] span B's invariant subspace, and their QR factorisation brings it to the
// front. Refuses if the eigenvalues are too close for that to be stable.
template <class R>
bool exchange_blocks(const Schur<R>& s, Index k, int p, int q) {
  const View<R>& t = s.h;
  const int n = p + q;
  R entries[4][4] = {}, norm = 0;
  const View<R> d{entries[0], 4, 4, 1, 4};
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) norm = max(norm, abs(d(i, j) = t(k + i, k + j)));
  }
  const R scale = unit_scale(norm);
  R system[4][4] = {}, x[4] = {};
  for (int j = 0; j < q; ++j) {
    for (int i = 0; i < p; ++i) {
      x[i + p * j] = d(i, p + j) * scale;
      for (int l = 0; l < p; ++l) system[i + p * j][l + p * j] += d(i, l) * scale;
      for (int l = 0; l < q; ++l) system[i + p * j][i + p * l] -= d(p + l, p + j) * scale;
    }
  }
  n == 4 ? solve_perturbed(4, system, x, kEpsilon<R>) : solve_perturbed(2, system, x, kEpsilon<R>);

  // With p = 1 and q = 2, the second reflector is of order 2; all others are of order 3.
  R basis[2][4] = {};
  for (int j = 0; j < q; ++j) {
    for (int i = 0; i < p; ++i) basis[j][i] = -x[i + p * j];
    basis[j][p + j] = 1;
  }
  ShortReflector<R, 3> reflectors[2];
  for (int j = 0; j < q; ++j) {
    R column[3] = {basis[j][j], basis[j][j + 1], basis[j][j + 2]};
    reflectors[j] = ShortReflector<R, 3>(column);
    reflectors[j].from_left({basis[0], 4, 2, 1, 4}, j, {1, 2});
    reflectors[j].from_left(d, j, {0, 4});
    reflectors[j].from_right_few(d, {0, 4}, j);
  }
  for (int j = 0; j < q; ++j) {
    for (int i = q; i < n; ++i) {
      if (!(abs(std::exchange(d(i, j), R(0))) <= 10 * kEpsilon<R> * norm)) return false;
    }
  }
  const auto apply = [&](const auto& reflector, Index at) LW_INLINE_LAMBDA {
    reflector.from_left(t, at, {k + n, t.rows});
    reflector.from_right(t, {0, k}, at);
    reflector.from_right(s.z, {0, t.rows}, at);
  };
  for (int j = 0; j < q; ++j) {
    const ShortReflector<R, 3> r = reflectors[j];
    j + 3 <= n ? apply(r, k + j) : apply(ShortReflector<R, 2>({1, r.v[1]}, r.tau), k + j);
  }
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) t(k + i, k + j) = d(i, j);
  }
  return true;
}

// Moves the block at row k up to row `top`, or as far as it will go, and returns where it is.
template <class T>
Index move_up(const Schur<T>& s, Index k, Index size, Index top) {
  while (k > top) {
    const Index above = block_before(s.h, k);
    if (above + size == 2) {
      exchange_single(s, k - 1);
    } else if constexpr (!kIsComplex<T>) {
      if (!exchange_blocks(s, k - above, int(above), int(size))) break;
    }
    k -= above;
  }
  return k;
}

// Reorders the Schur form so that the eigenvalues that have not converged come first, and returns
// their number. The spike is `joint` times the conjugate of Z's first row.
template <class T>
Index sort_by_convergence(const Schur<T>& s, Real<T> joint) {
  using R = Real<T>;
  const View<T>& t = s.h;
  Index kept = 0, end = t.rows;
  while (kept < end) {
    const Index size = block_before(t, end), k = end - size;
    R value = abs1(t(k, k));
    if (size == 2) value += sqrt(abs1(t(k + 1, k))) * sqrt(abs1(t(k, k + 1)));
    const R spike = joint * max(abs1(s.z(0, k)), abs1(s.z(0, end - 1)));
    if (spike <= max(kSmallestNormal<R> / kEpsilon<R>, kEpsilon<R> * (value > 0 ? value : joint))) {
      end = k;
    } else {
      kept = move_up(s, k, size, kept) + size;
    }
  }
  return end;
}

// The eigenvalues of T two by two, so that each pair of a real T is real or conjugate.
template <class T>
Index pair_up(const View<T>& t, EigenvaluePair<T>* pairs) {
  Index count = 0, waiting = -1;
  for (Index i = 0; i < t.rows; i += block_from(t, i)) {
    if (block_from(t, i) == 2) {
      pairs[count++] = two_by_two(t, i);
    } else if (waiting < 0) {
      waiting = i;
    } else {
      pairs[count++] = {t(waiting, waiting), t(i, i)};
      waiting = -1;
    }
  }
  return count;
}

}  // namespace

template <class T>
Index Schur<T>::deflate_early(Range block, Index n, EigenvaluePair<T>* shifts, Index& pairs) const {
  const Range window{block.end - n, block.end};
  const View<T> corner = h.block(window.first, window.first, n, n);
  const T joint = n < block.size() ? h(window.first, window.first - 1) : T(0);
  Workspace workspace;
  const View<T> t = column_major<T>(workspace, n, n), u = column_major<T>(workspace, n, n);
  copy<T>(corner, t);
  set_identity(u);
  if (!Schur{t, u}.iterate()) return 0;
  const Index kept = sort_by_convergence(Schur{t, u}, abs1(joint));
  pairs = pair_up(t.block(0, 0, kept, kept), shifts);
  if (kept == n) return 0;

  copy<T>(t, corner);
  if (n < block.size()) h(window.first, window.first - 1) = 0;
  if (kept > 0) {
    // What is left of the spike and of T goes back to Hessenberg form.
    const View<T> bordered = column_major<T>(workspace, kept + 1, kept + 1);
    const View<T> bordered_q = column_major<T>(workspace, kept + 1, kept + 1);
    const View<T> q = bordered_q.from(1, 1), old = t.col_range(0, kept);
    for (Index j = 0; j <= kept; ++j) bordered(0, j) = 0;
    for (Index i = 0; i < kept; ++i) bordered(i + 1, 0) = joint * conj(u(0, i));
    copy<T>(t.block(0, 0, kept, kept), bordered.from(1, 1));
    reduce_to_hessenberg(bordered, bordered_q);
    copy<T>(bordered.from(1, 0), h.block(window.first, window.first - 1, kept, kept + 1));
    gemm<T>(1, adjoint(q), t.block(0, kept, kept, n - kept), 0,
            corner.block(0, kept, kept, n - kept));
    copy<T>(u.col_range(0, kept), old);
    gemm<T>(1, old, q, 0, u.col_range(0, kept));
  }
  update_around(block, window, u);
  return n - kept;
}

#define LW_INSTANTIATE(T) \
  template Index Schur<T>::deflate_early(Range, Index, EigenvaluePair<T>*, Index&) const;
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
