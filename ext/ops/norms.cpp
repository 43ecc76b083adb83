// Norms. All but small matrices' row and column sums read the caller's arrays where they are.
#include "ops/entrywise_norm.hpp"
#include "stack/batches.hpp"

namespace lanewise::ops {
namespace {

// `order` is a real number of the call's precision, or null for 2.
void norms_of_vectors(const Call& call, const char* order) {
  with_scalar(call.dtype, [&]<class T>(T) {
    const Real<T> p = order ? *reinterpret_cast<const Real<T>*>(order) : 2;
    for_each_batch<T, Real<T>>(call, 1, [&](const Place& place, T* norms) {
      vector_norms(vectors_at<T>(place, 0), place.count, p, norms);
    });
  });
}

}  // namespace

void vector_norm(const Call& call) { norms_of_vectors(call, call.operands[1].data); }

void matrix_norm(const Call& call) {
  const Norm kind = Norm(call.variant);
  if (needs_singular_values(call)) return spectral_norm(call);
  if (kind == Norm::kFrobenius) return norms_of_vectors(call, nullptr);
  for_each_group(call, tuning::kNormLanes, 0, [&]<class E>(Group<E>& group) {
    if constexpr (ScalarElement<E>) {
      group.store_number(1, entrywise_norm(kind, group.original(0)));
    } else {
      group.store_number(1, entrywise_norm(kind, group.load(0)));
    }
  });
}

}  // namespace lanewise::ops
