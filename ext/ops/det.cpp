// det A = ±Π u_kk, kept as a mantissa and an exponent so that no partial product leaves the range.
#include "core/exponent.hpp"
#include "factor/lu.hpp"
#include "ops/ops.hpp"
#include "ops/pivot_sizes.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

template <class E>
struct ScaledProduct {
  E mantissa;
  Real<E> exponent;

  // Moves x's exponent into ours, and returns what is left.
  LW_INLINE E split(E x) {
    const Real<E> scale = unit_scale(max(abs(real(x)), abs(imag(x))));
    exponent -= exponent_of(scale);
    return x * scale;
  }
  LW_INLINE void multiply(E x) { mantissa = split(mantissa * split(x)); }
};

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  const Index n = group.rows(0);
  const View<E> a = lu_storage<E>(group.workspace, n, n);
  group.load(0, a);
  const Scaling<E> scaling = scale_into_range(a);
  Position<E>* const pivots = group.workspace.template take<Position<E>>(n);
  lu(a, pivots);

  ScaledProduct<E> det{1, exponent_of(scaling.factor) * V(Base<E>(-n))};
  for (Index k = 0; k < n; ++k) {
    det.multiply(select(pivots[k] == position<E>(k), a(k, k), -a(k, k)));
  }
  const V size = abs1(det.mantissa);
  const Truth<E> grown = has_grown<E>(largest_in_u(a, scaling.largest), scaling.largest, n);
  group.fail(is_unbalanced(group, least_pivot(a), scaling), Cause::kUnbalanced);
  group.fail(scaling.finite & (grown | !is_finite(size)), Cause::kPivotGrowth);
  // A zero pivot can hide an entry that is not finite.
  const Truth<E> hidden = (!scaling.finite) & is_finite(size), zero = size == V(0);
  const E mantissa = select(hidden, E(kNaN<E>), select(zero, E(0), det.mantissa));
  if (!group.has(2)) {
    return group.store_number(1, PowerOfTwo<V>(det.exponent).times(mantissa));
  }
  const V modulus = kIsComplex<E> ? sqrt(abs2(mantissa)) : abs1(mantissa);
  const V log = select(is_finite(modulus), log_of_scaled(modulus, det.exponent), modulus);
  const E sign = kIsComplex<E> ? mantissa / modulus : phase(mantissa);
  group.store_number(1, select(modulus > V(0), sign, mantissa));
  group.store_number(2, select(modulus == V(0), V(-kInfinity<E>), log));
}

void copy_entries(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_place(call, tuning::kCopiedEntries, sizeof(T) * tuning::kFlopsPerByte,
                   [](const Place& place) {
                     copy_on_this_thread<T>(place.first_entries<T>(0), place.first_entries<T>(1));
                   });
  });
}

}  // namespace

void det(const Call& call) {
  const double n = call.operands[0].rows;
  if (n == 1 && !call.has(2)) return copy_entries(call);
  for_each_group(call, tuning::kLuLanes, n * n * n / 3, [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
