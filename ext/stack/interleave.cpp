#include "stack/interleave.hpp"

#include "core/lanes.hpp"
#include "core/tuning/stack.hpp"
#include "kernels/matrix.hpp"
#include "kernels/zip.hpp"
#include "stack/lane_blocks.hpp"

namespace lanewise {
namespace {

// Walks a matrix of lanes in row-major order, a register's worth of reals at a time.
template <class E>
class Walk {
 public:
  static constexpr int kWidth = native::kWidth<Base<E>>;

  LW_INLINE Walk(const View<E>& a, Index row)
      : next_(a.at(row, 0)),
        left_(a.cols),
        cols_(a.cols),
        across_(a.col_stride),
        wrap_(a.row_stride - (a.cols - 1) * a.col_stride) {}

  // visit(k, real) for the next `count` ≤ kWidth reals.
  LW_INLINE void advance(int count, auto visit) {
    LW_UNROLL for (int k = 0; k < kWidth; k += kParts<E>) {
      if (k >= count) break;
      LW_UNROLL for (int p = 0; p < kParts<E>; ++p) visit(k + p, as_reals(next_)[p]);
      const bool wraps = --left_ == 0;
      next_ += wraps ? wrap_ : across_;
      left_ = wraps ? cols_ : left_;
    }
  }

 private:
  E* next_;
  Index left_, cols_, across_, wrap_;
};

// The loop nest of both directions. move(run, lanes, reals, walk, part) handles a register of lanes
// by a register of reals. If there are no runs, single(scalar, element, lane) handles each entry.
template <class E>
LW_INLINE void for_registers(Matrices<Scalar<E>> stack, View<E> lanes, bool lower, auto move,
                             auto single) {
  using T = Scalar<E>;
  constexpr int kWidth = Walk<E>::kWidth;
  View<T> a = stack.first;
  if (a.empty()) return;
  if (a.cols == 1 || (a.col_stride != 1 && a.row_stride == 1)) {
    a = a.t();
    lanes = lanes.t();
    lower = false;
  }
  const auto shifted = [&](T* p, Index l) {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(p) + min(l, stack.count - 1) * stack.step);
  };
  if (!a.has_contiguous_rows()) {
    for (int l = 0; l < kLanes<E>; ++l) {
      for (Index i = 0; i < a.rows; ++i) {
        for (Index j = 0; j < a.cols; ++j) single(*shifted(a.at(i, j), l), lanes(i, j), l);
      }
    }
    return;
  }
  lower = lower && tuning::skips_upper_triangle<T>(a.cols);
  const bool one_run = a.row_stride == a.cols && !lower;
  for (int part = 0; part < kLanes<E> / kWidth; ++part) {
    const int count = int(min(max(stack.count - part * kWidth, 0), kWidth));
    for (Index i = 0; i < (one_run ? 1 : a.rows); ++i) {
      Walk<E> walk(lanes, i);
      Base<E>* const run = as_reals(shifted(a.at(i, 0), part * kWidth));
      const Index reals = kParts<E> * (one_run ? a.rows * a.cols : lower ? i + 1 : a.cols);
      for (Index k = 0; k < reals; k += kWidth) {
        move(reinterpret_cast<char*>(run + k), count, int(min(reals - k, kWidth)), walk, part);
      }
    }
  }
}

template <class E>
LW_INLINE Base<E>& lane_of(E& element, int part, int lane) {
  return reinterpret_cast<Base<E>*>(&element)[part * kLanes<E> + lane];
}

// For a full group whose matrices are one entry apart, as in a Fortran-ordered stack.
template <class E>
void load_lanes(View<Scalar<E>> first, View<E> to) {
  constexpr int kWidth = Walk<E>::kWidth;
  for (Index j = 0; j < to.cols; ++j) {
    for (Index i = 0; i < to.rows; ++i) {
      LW_UNROLL for (int part = 0; part < kLanes<E> / kWidth; ++part) {
        native::Register<Base<E>> x[kParts<E>];
        load_unzipped<kParts<E>>(as_reals(first.at(i, j) + part * kWidth), x);
        LW_UNROLL for (int p = 0; p < kParts<E>; ++p) as_reals(to.at(i, j))[p].part[part] = x[p];
      }
    }
  }
}

// A copy of matrices that have joined rows, without their gaps.
template <class T>
Matrices<T> without_gaps(const Matrices<T>& stack, Workspace& workspace) {
  const View<T>& a = stack.first;
  const View<T> all = joined_rows<T>(workspace, stack.count, a.rows * a.cols);
  copy_on_this_thread<T>({a.data, all.rows, all.cols, stack.step / Index(sizeof(T)), a.col_stride},
                         all);
  return {{all.data, a.rows, a.cols, a.cols, 1}, all.cols * Index(sizeof(T)), stack.count};
}

}  // namespace

template <LaneElement E>
void interleave(const Matrices<Scalar<E>>& from, const View<E>& to, bool lower) {
  using R = Base<E>;
  constexpr int kWidth = Walk<E>::kWidth;
  const Index step = from.step;
  if (step == sizeof(Scalar<E>) && from.count == kLanes<E>) return load_lanes(from.first, to);
  if (const auto& a = from.first; a.cols > 1 && can_zip(a.col_stride) && a.row_stride != 1 &&
                                  a.has_joined_rows() && from.count > 1) {
    Workspace workspace;
    return interleave(without_gaps(from, workspace), to, lower);
  }
  const auto move = [&](const char* run, int lanes, int reals, Walk<E>& walk,
                        int part) LW_INLINE_LAMBDA {
    native::Register<R> block[kWidth];
    load_across<R>(run, step, lanes, reals, block);
    walk.advance(reals, [&](int k, Real<E>& real) LW_INLINE_LAMBDA { real.part[part] = block[k]; });
  };
  for_registers(from, to, lower, move, [](Scalar<E>& scalar, E& element, int lane) {
    for (int p = 0; p < kParts<E>; ++p) lane_of(element, p, lane) = as_reals(&scalar)[p];
  });
}

template <LaneElement E>
void deinterleave(const View<E>& from, const Matrices<Scalar<E>>& to) {
  using R = Base<E>;
  constexpr int kWidth = Walk<E>::kWidth;
  const Index step = to.step;
  const auto move = [&](char* run, int lanes, int reals, Walk<E>& walk, int part) LW_INLINE_LAMBDA {
    native::Register<R> block[kWidth];
    LW_UNROLL for (int k = 0; k < kWidth; ++k) block[k] = native::Register<R>{};
    walk.advance(reals, [&](int k, Real<E>& real) LW_INLINE_LAMBDA { block[k] = real.part[part]; });
    store_across<R>(run, step, lanes, reals, block);
  };
  for_registers(to, from, false, move, [&](Scalar<E>& scalar, E& element, int lane) {
    if (lane >= to.count) return;
    for (int p = 0; p < kParts<E>; ++p) as_reals(&scalar)[p] = lane_of(element, p, lane);
  });
}

#define LW_INSTANTIATE(E)                                                     \
  template void interleave(const Matrices<Scalar<E>>&, const View<E>&, bool); \
  template void deinterleave(const View<E>&, const Matrices<Scalar<E>>&);
LW_FOR_EACH_LANE(LW_INSTANTIATE)

}  // namespace lanewise
