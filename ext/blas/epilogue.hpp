// What becomes of the finished sums of a product.
#pragma once

#include "core/chunk.hpp"
#include "core/view.hpp"

namespace lanewise {

// x ← activation(x + bias), on a block of the result that starts where `bias` does.
template <class T>
struct Epilogue {
  static inline const T kNoBias = -T(0);  // adding it keeps the sign of −0

  View<const T> bias{&kNoBias, 0, 0, 0, 0};  // with strides of 0 where it is broadcast
  bool activates = false;
  Base<T> slope = 0;  // of the activation below zero

  bool is_idle() const { return bias.data == &kNoBias && !activates; }
  Epilogue from(Index i, Index j) const { return {bias.from(i, j), activates, slope}; }
  bool takes_chunks() const { return bias.col_stride == 0 || bias.col_stride == 1; }

  // visit(f), where f(x, i, j, extent) finishes the chunk x that starts at entry (i, j). The
  // choices are made here, once, and not in the visitor's loops.
  LW_INLINE void with_function(auto visit) const {
    const View<const T> terms = bias;
    with_activation([&](auto activation) LW_INLINE_LAMBDA {
      if (terms.col_stride == 1) {
        visit([=](Chunk<T> x, Index i, Index j, auto extent)
                  LW_INLINE_LAMBDA { return activation(x + load(terms.at(i, 0) + j, extent)); });
      } else {
        visit([=](Chunk<T> x, Index i, Index, auto)
                  LW_INLINE_LAMBDA { return activation(x + repeated(terms(i, 0))); });
      }
    });
  }

  // The same for a block that is already in memory, with any strides.
  void operator()(const View<T>& x) const {
    if (x.col_stride != 1 && x.row_stride == 1) return Epilogue{bias.t(), activates, slope}(x.t());
    if (x.col_stride != 1 || !takes_chunks()) {
      for (Index j = 0; j < x.cols; ++j) from(0, j).apply_to_rows(x.col(j));
    } else {
      apply_to_rows(x);
    }
  }

 private:
  void apply_to_rows(View<T> x) const {
    with_function([&](auto finish) LW_INLINE_LAMBDA {
      for (Index i = 0; i < x.rows; ++i) {
        T* const row = x.at(i, 0);
        for_chunks<T>(x.cols, [&](Index j, auto extent) LW_INLINE_LAMBDA {
          store(row + j, finish(load(row + j, extent), i, j, extent), extent);
        });
      }
    });
  }

  LW_INLINE void with_activation(auto visit) const {
    if constexpr (!kIsComplex<T>) {
      using V = Vec<T>;
      // ReLU is not a slope of zero, which would turn −∞ into NaN.
      if (activates && slope == 0) {
        return visit([](V v) LW_INLINE_LAMBDA { return select(is_negative(v), V(0), v); });
      }
      if (activates) {
        return visit([s = slope](V v)
                         LW_INLINE_LAMBDA { return select(is_negative(v), v * s, v); });
      }
    }
    visit([](Chunk<T> v) LW_INLINE_LAMBDA { return v; });
  }

  LW_INLINE static Chunk<T> repeated(T x) {
    if constexpr (kIsComplex<T>) {
      return {Pairs<Base<T>>::alternating(x.re, x.im)};
    } else {
      return x;
    }
  }

  // Integer sums are held unsigned.
  template <class V>
  LW_INLINE static auto is_negative(V x) {
    if constexpr (std::is_integral_v<T>) {
      return x > V(~T(0) >> 1);
    } else {
      return x < V(0);
    }
  }
};

}  // namespace lanewise
