// What becomes of the finished sums of a product.
#pragma once

#include "core/chunk.hpp"
#include "core/view.hpp"

namespace lanewise {

// x ← activation(x + bias), for a block whose corner is entry (i, j) of the result.
template <class T>
struct BiasAndActivation {
  View<const T> bias;  // null, or of the result's shape, with strides of 0 where it is broadcast
  bool activates;
  Base<T> slope;  // of the activation below zero

  bool is_idle() const { return !bias.data && !activates; }

  void operator()(Index i, Index j, const View<T>& block) const {
    static const T kZero = -T(0);  // adding it keeps the sign of −0
    const View<const T> terms = bias.data ? bias.from(i, j) : View<const T>{&kZero, 0, 0, 0, 0};
    block.col_stride == 1 ? apply(block, terms) : apply(block.t(), terms.t());
  }

 private:
  LW_INLINE static Chunk<T> repeated(T x) {
    return {Pairs<Base<T>>::alternating(real(x), kIsComplex<T> ? imag(x) : real(x))};
  }

  void apply(View<T> x, View<const T> terms) const {
    if constexpr (!kIsComplex<T>) {
      using V = Vec<T>;
      // ReLU is not a slope of zero, which would turn −∞ into NaN.
      if (activates && slope == 0) {
        return apply(x, terms, [](V v) { return select(is_negative(v), V(0), v); });
      }
      if (activates) {
        return apply(x, terms, [s = V(slope)](V v) { return select(is_negative(v), v * s, v); });
      }
    }
    apply(x, terms, [](Chunk<T> v) { return v; });
  }

  LW_INLINE static void apply(View<T> x, View<const T> terms, auto activation) {
    for (Index i = 0; i < x.rows; ++i) {
      T* const row = x.at(i, 0);
      const T* const term = terms.at(i, 0);
      const auto update = [&](T* at, Chunk<T> addend, auto extent) LW_INLINE_LAMBDA {
        store(at, activation(load(at, extent) + addend), extent);
      };
      if (x.col_stride == 1 && terms.col_stride == 1) {
        for_chunks<T>(x.cols, [&](Index j, auto extent) LW_INLINE_LAMBDA {
          update(row + j, load(term + j, extent), extent);
        });
      } else if (x.col_stride == 1 && terms.col_stride == 0) {
        const Chunk<T> addend = repeated(*term);
        for_chunks<T>(x.cols, [&](Index j, auto extent)
                                  LW_INLINE_LAMBDA { update(row + j, addend, extent); });
      } else {
        for (Index j = 0; j < x.cols; ++j) update(x.at(i, j), repeated(terms(i, j)), Part{1});
      }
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
