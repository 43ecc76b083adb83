// Small matrices take Francis's double steps. Large ones alternate aggressive early deflation with
// sweeps of many small bulges (Braman, Byers and Mathias).
#include "spectral/schur.hpp"

#include "core/tuning/schur.hpp"
#include "runtime/pool.hpp"

namespace lanewise {
namespace {

// Steps allowed for each row; two are usual.
constexpr Index kStepsPerRow = 100;
// After so many steps without a deflation: both shifts become the better one; every so often they
// are arbitrary; and at last, an entry need only be negligible beside the whole matrix.
constexpr Index kRepeatShift = 4, kExceptionalShift = 10, kNormwiseDeflation = 30;

// Whether H(k, k − 1) is small beside its neighbours and also moves the eigenvalue H(k, k) by less
// than a rounding error (Ahues and Tisseur), which respects grading.
template <class T>
LW_INLINE bool is_negligible(const View<T>& h, Index k, Real<T> floor) {
  using R = Real<T>;
  const R below = abs1(h(k, k - 1)), corner = abs1(h(k, k));
  if (below <= floor) return true;
  R beside = abs1(h(k - 1, k - 1)) + corner;
  if (beside == 0) {
    beside = (k > 1 ? abs1(h(k - 1, k - 2)) : 0) + (k + 1 < h.rows ? abs1(h(k + 1, k)) : 0);
  }
  if (below > kEpsilon<R> * beside) return false;
  const R above = abs1(h(k - 1, k)), gap = abs1(h(k - 1, k - 1) - h(k, k));
  const R scale = unit_scale(max(max(below, above), max(corner, gap)));
  return below * (above * scale) <= max(floor, kEpsilon<R> * corner * (gap * scale));
}

// The unreduced block that ends just before row `end`.
template <class T>
Range bottom_block(const View<T>& h, Index end, Index stalls) {
  using R = Real<T>;
  const R floor = stalls < kNormwiseDeflation ? kSmallestNormal<R> / kEpsilon<R> : kEpsilon<R>;
  Index k = end - 1;
  while (k > 0 && !is_negligible(h, k, floor)) --k;
  if (k > 0) h(k, k - 1) = 0;
  return {k, end};
}

// Makes a 2 × 2 block triangular, unless it holds a conjugate pair of a real matrix.
template <class T>
void split(const Schur<T>& s, Range block) {
  const Index k = block.first;
  const TwoByTwo<T> pair = two_by_two(s.h, k);
  if (pair.is_conjugate()) return;
  if (!s.z.empty()) s.reflect_pair(k, as_entry<T>(pair.z), s.h(k + 1, k));
  s.h(k, k) = as_entry<T>(pair.first);
  s.h(k + 1, k) = 0;
  s.h(k + 1, k + 1) = as_entry<T>(pair.second);
}

// Shifts of about the right size that share no symmetry with the matrix, made from rows k − 2 … k.
// Each try turns them by another angle.
template <class T>
EigenvaluePair<T> exceptional_shifts(const View<T>& h, Index k, Index stalls) {
  using C = Eigenvalue<T>;
  C offset = abs1(h(k, k - 1)) + abs1(h(k - 1, k - 2));
  for (Index turn = 0; turn < stalls / kExceptionalShift % 16 + 1; ++turn) offset *= C(0.9, 0.4);
  return {C(h(k, k)) + offset, C(h(k, k)) + conj(offset)};
}

template <class T>
void double_step(const Schur<T>& s, Range block, Index stalls) {
  EigenvaluePair<T> shifts = two_by_two(s.h, block.end - 2);
  if (stalls % kExceptionalShift == 0) {
    shifts = exceptional_shifts(s.h, block.end - 1, stalls);
  } else if (stalls > kRepeatShift && !shifts.is_conjugate()) {
    shifts.first = shifts.second;
  }
  s.double_sweep(block, shifts);
}

template <class T>
void multishift_step(const Schur<T>& s, Range block, Index stalls) {
  checkpoint();
  // A small block is solved whole, in a copy, so that the rest of H sees one matrix product.
  const bool small = block.size() <= tuning::kWholeBlock;
  const Index window = small ? block.size() : tuning::deflation_window(block.size());
  Workspace workspace;
  EigenvaluePair<T>* const shifts = workspace.take<EigenvaluePair<T>>(window);
  Index pairs = 0;
  const Index deflated = s.deflate_early(block, window, shifts, pairs);
  if (deflated > tuning::kEnoughDeflation * window) return;
  const Index wanted = min(tuning::bulges(block.size()), (window - deflated - 1) / 2);
  block.end -= deflated;
  if (pairs == 0 || stalls % (kExceptionalShift / 2) == 0) {
    for (pairs = 0; pairs < wanted; ++pairs) {
      shifts[pairs] = exceptional_shifts(s.h, block.end - 1 - 2 * pairs, stalls);
    }
  }
  s.multishift_sweep(block, shifts, min(pairs, wanted));
}

}  // namespace

template <class T>
bool Schur<T>::iterate() const {
  Index steps_left = kStepsPerRow * h.rows, stalls = 0;
  for (Index end = h.rows; end > 0;) {
    const Range block = bottom_block(h, end, stalls++);
    if (block.size() <= 2) {
      if (block.size() == 2) split(*this, block);
      end = block.first;
      stalls = 0;
    } else if (steps_left-- == 0) {
      return false;
    } else if (h.rows < tuning::kMultishiftOrder<T>) {
      double_step(*this, block, stalls);
    } else {
      multishift_step(*this, block, stalls);
    }
  }
  return true;
}

#define LW_INSTANTIATE(T) template bool Schur<T>::iterate() const;
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
