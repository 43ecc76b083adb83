#include "kernels/norms.hpp"

#include <cmath>

#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// A pass for the extreme modulus of each vector, which then stands in both parts of a T.
template <class T>
T* extreme_moduli(Workspace& workspace, Term term, const Vectors<T>& x, Index count) {
  T* const extremes = workspace.take<T>(round_up(count, kChunk<T>));
  reduce<T>(term, x, {}, count, extremes);
  if constexpr (kIsComplex<T>) {
    for (Index v = 0; v < count; ++v) extremes[v].im = extremes[v].re;
  }
  return extremes;
}

// Vectors whose entries all equal one number each.
template <class T>
Vectors<T> constants(const T* values) {
  return {{values, 1, 1, 0, 0}, 1};
}

template <class T>
LW_INLINE Vec<Base<T>> sum_of_parts(Chunk<T> squares) {
  if constexpr (kIsComplex<T>) {
    return squares.v + squares.swapped();
  } else {
    return squares;
  }
}

// Below this, squares that underflowed may have mattered.
template <class V>
LW_INLINE Truth<V> is_safe_norm(V norm) {
  return (norm >= V(sqrt(kSmallestNormal<V> / kEpsilon<V>))) & is_finite(norm);
}

// Redoes the unsafe norms with each vector scaled by a power of two.
template <class T>
void rescue_euclidean_norms(const Vectors<T>& x, Index count, T* norms) {
  using R = Real<T>;
  Workspace workspace;
  T* const scales = extreme_moduli(workspace, Term::kLargestModulus, x, count);
  bool needed = false;  // not by vectors of zeros, the usual cause
  for (Index v = 0; v < count; ++v) {
    needed = needed || (!is_safe_norm(real(norms[v])) && real(scales[v]) > 0);
  }
  if (!needed) return;
  transform(count * kParts<T>, as_reals(scales), [](Vec<R> size) { return unit_scale(size); });
  T* const sums = workspace.take<T>(round_up(count, kChunk<T>));
  reduce<T>(Term::kScaledSquare, x, constants(scales), count, sums);
  for (Index v = 0; v < count; ++v) {
    if (is_safe_norm(real(norms[v]))) continue;
    norms[v] = sqrt(real(sums[v]) + imag(sums[v])) * unit_scale(real(scales[v]));
  }
}

// One pass, as the entries stand, serves nearly every vector.
template <class T>
void euclidean_norms(const Vectors<T>& x, Index count, T* norms) {
  using V = Vec<Base<T>>;
  reduce<T>(Term::kSquare, x, {}, count, norms);
  Truth<V> unsafe = nowhere<V>();
  for (Index v = 0; v < count; v += kChunk<T>) {
    const V norm = sqrt(sum_of_parts<T>(load(norms + v)));
    unsafe = unsafe | ((V::iota() < V(Base<T>((count - v) * kParts<T>))) & !is_safe_norm(norm));
    norm.store(as_reals(norms + v));
  }
  if (any(unsafe)) rescue_euclidean_norms(x, count, norms);
}

// u·(Σ(|x|/u)ᵖ)^(1/p), where u is the modulus with the largest pth power.
template <class T>
void power_norms(const Vectors<T>& x, Index count, Real<T> p, T* norms) {
  Workspace workspace;
  const Term extreme = p > 0 ? Term::kLargestModulus : Term::kSmallestModulus;
  const T* const units = extreme_moduli(workspace, extreme, x, count);
  reduce<T>(Term::kRelativePower, x, constants(units), count, norms, p);
  for (Index v = 0; v < count; ++v) {
    const double unit = real(units[v]), sum = real(norms[v]);
    double factor = std::pow(sum, 1.0 / p), rest = 1;
    if (!std::isnormal(factor)) factor = rest = std::pow(sum, 0.5 / p);
    norms[v] = Real<T>(unit > 0 && is_finite(unit) ? unit * factor * rest : unit);
  }
}

template <class V>
struct Extremes {
  V largest = 0, least = kInfinity<V>;

  LW_INLINE void take(V x) {
    largest = max_magnitude(largest, x);
    least = min(x, least);
  }
  LW_INLINE V get(bool smallest) const {
    return smallest ? select(largest == largest, least, largest) : largest;
  }
};

// The extreme of the sums for columns of scalars, a batch of them to a task.
template <class T>
Real<T> extreme_of_batches(const View<T>& a, bool smallest) {
  const auto columns = [&](Index j) { return Vectors<T>{a.col(j), a.col_stride}; };
  const Index size = batch_size(columns(0)), batches = ceil_div(a.cols, size);
  Workspace workspace;
  Real<T>* const found = workspace.take<Real<T>>(batches);
  const int team = team_for_bytes(double(a.rows) * a.cols * sizeof(T));
  parallel_parts(a.cols, size, batches < 2 * team ? 1 : team, [&](Index first, Index count) {
    Workspace own;
    T* const sums = own.take<T>(round_up(count, kChunk<T>));
    reduce<T>(Term::kModulus, columns(first), {}, count, sums);
    Extremes<Real<T>> extremes;
    for (Index j = 0; j < count; ++j) extremes.take(real(sums[j]));
    found[first / size] = extremes.get(smallest);
  });
  Extremes<Real<T>> extremes;
  for (Index b = 0; b < batches; ++b) extremes.take(found[b]);
  return extremes.get(smallest);
}

}  // namespace

template <ScalarElement T>
void vector_norms(const Vectors<T>& x, Index count, Real<T> p, T* norms) {
  if (p == 2) return euclidean_norms(x, count, norms);
  if (p == 1) return reduce<T>(Term::kModulus, x, {}, count, norms);
  if (p == 0) return reduce<T>(Term::kNonzero, x, {}, count, norms);
  if (is_finite(p)) return power_norms(x, count, p, norms);
  reduce<T>(p > 0 ? Term::kLargestModulus : Term::kSmallestModulus, x, {}, count, norms);
}

template <class E>
Real<E> frobenius_norm(const View<E>& a) {
  using V = Real<E>;
  if constexpr (ScalarElement<E>) {
    E norms[kChunk<E>];
    euclidean_norms<E>({a, 0}, 1, norms);
    return real(norms[0]);
  } else {
    const V scale = unit_scale(largest_magnitude(a));
    V sum = 0;
    for (Index j = 0; j < a.cols; ++j) {
      V column = 0;
      for (Index i = 0; i < a.rows; ++i) column += abs2(a(i, j) * scale);
      sum += column;
    }
    return sqrt(sum) * unit_scale(scale);
  }
}

template <class E>
Real<E> extreme_column_sum(const View<E>& a, bool smallest) {
  if constexpr (ScalarElement<E>) {
    return extreme_of_batches(a, smallest);
  } else {
    Extremes<Real<E>> extremes;
    for (Index j = 0; j < a.cols; ++j) {
      Real<E> sum = 0;
      for (Index i = 0; i < a.rows; ++i) sum += abs(a(i, j));
      extremes.take(sum);
    }
    return extremes.get(smallest);
  }
}

#define LW_INSTANTIATE(T) template void vector_norms<T>(const Vectors<T>&, Index, Real<T>, T*);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)
#undef LW_INSTANTIATE

#define LW_INSTANTIATE(E)                          \
  template Real<E> frobenius_norm(const View<E>&); \
  template Real<E> extreme_column_sum(const View<E>&, bool);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
