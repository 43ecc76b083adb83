// What an operation sees of a stack: one matrix, or as many as its element has lanes.
#pragma once

#include "core/tuning/storage.hpp"
#include "kernels/matrix.hpp"
#include "stack/call.hpp"
#include "stack/interleave.hpp"

namespace lanewise {

// Where consecutive matrices along one axis are.
struct Place {
  const Call* call;
  const Axis* axis;
  char* data[kMaxOperands];  // the first matrix of each operand
  Index index;               // its number in the stack
  int count;

  void advance(const Axis& along, Index steps) {
    for (int k = 0; k < call->operand_count; ++k) data[k] += steps * along.strides[k];
    index += steps * along.index_stride;
  }

  // Entries from one of an operand's matrices to the next.
  template <class T>
  Index step(int operand) const {
    return axis->strides[operand] / Index(sizeof(T));
  }

  // The first entry of each, as a column.
  template <class T>
  View<T> first_entries(int operand) const {
    return {reinterpret_cast<T*>(data[operand]), count, 1, step<T>(operand), 0};
  }
};

// An Operand or a Grid, with its first entry at `data`.
template <class T>
LW_INLINE View<T> view_of(const auto& matrix, char* data) {
  return {reinterpret_cast<T*>(data), matrix.rows, matrix.cols, matrix.row_stride,
          matrix.col_stride};
}

template <class E>
class Group {
 public:
  Workspace workspace;

  explicit Group(const Place& place) : place_(place) {}

  const Place& place() const { return place_; }
  int variant() const { return place_.call->variant; }
  // Whether the call has this operand. The results that are not always wanted come last.
  bool has(int operand) const { return place_.call->has(operand); }
  Index rows(int operand) const { return place_.call->operands[operand].rows; }
  Index cols(int operand) const { return place_.call->operands[operand].cols; }

  // An operand's first matrix, where the caller has it. X is E or Real<E>, here and below.
  template <class X = E>
  LW_INLINE View<Scalar<X>> original(int operand) const {
    return view_of<Scalar<X>>(place_.call->operands[operand], place_.data[operand]);
  }

  // Copies `part`, a block of original(operand), and the same block of the group's other matrices.
  template <class X>
  LW_INLINE void load(int operand, const View<Scalar<X>>& part, const View<X>& to) const {
    if constexpr (LaneElement<X>) {
      interleave<X>(matrices(operand, part), to, false);
    } else {
      copy<X>(part, to);
    }
  }

  template <class X>
  LW_INLINE void load(int operand, const View<X>& to) const {
    load(operand, original<X>(operand), to);
  }

  // A column-major copy.
  LW_INLINE View<E> load(int operand) {
    const View<E> a = column_major<E>(workspace, rows(operand), cols(operand));
    load(operand, a);
    return a;
  }

  // Only the lower triangle is sure to be copied.
  LW_INLINE void load_lower(int operand, const View<E>& to) const {
    if constexpr (LaneElement<E>) {
      interleave<E>(matrices(operand, original(operand)), to, true);
    } else {
      copy_triangle<E>(Triangle::kLower, original(operand), to);
    }
  }

  template <class X = E>
  LW_INLINE X load_number(int operand) const {
    X value;
    load(operand, as_column(&value, 1));
    return value;
  }

  // Storing a result that was computed in place costs nothing.
  template <class X>
  LW_INLINE void store(int operand, const View<Scalar<X>>& part, const View<X>& from) const {
    if constexpr (LaneElement<X>) {
      deinterleave<X>(from, matrices(operand, part));
    } else if (from.data != part.data) {
      copy<X>(from, part);
    }
  }

  template <class X>
  LW_INLINE void store(int operand, const View<X>& from) const {
    store(operand, original<X>(operand), from);
  }

  // `To` is the type of the operand's entries, if that is not X's own.
  template <class To = void, class X>
  LW_INLINE void store_number(int operand, const X& value) const {
    using T = std::conditional_t<std::is_void_v<To>, Scalar<X>, To>;
    char* to = place_.data[operand];
    const Index step = LaneElement<X> ? place_.axis->strides[operand] : 0;
    for (int l = 0, count = place_.count; l < count; ++l, to += step) {
      if constexpr (kIsComplex<X>) {
        *reinterpret_cast<T*>(to) = {lane(value.re, l), lane(value.im, l)};
      } else {
        *reinterpret_cast<T*>(to) = T(lane(value, l));
      }
    }
  }

  // Where to compute a result: in place if it is one large matrix, else in a column-major copy.
  LW_INLINE View<E> result(int operand) {
    if constexpr (ScalarElement<E>) {
      if (min(rows(operand), cols(operand)) >= tuning::kPanelledOrder<E>) return original(operand);
    }
    return column_major<E>(workspace, rows(operand), cols(operand));
  }

  // `offset` is added to the matrices' numbers in the stack.
  LW_INLINE void fail(Truth<E> failed, Cause cause, Index offset = 0) const {
    if (any(failed)) [[unlikely]]
      record(failed, cause, offset);
  }

 private:
  template <class T>
  LW_INLINE Matrices<T> matrices(int operand, const View<T>& part) const {
    return {part, place_.axis->strides[operand], place_.count};
  }

  void record(Truth<E> failed, Cause cause, Index offset) const {
    for (int l = 0; l < place_.count; ++l) {
      if (!lane(failed, l)) continue;
      place_.call->failures->add(place_.index + l * place_.axis->index_stride + offset,
                                 place_.call->count, cause);
    }
  }

  const Place& place_;
};

}  // namespace lanewise
