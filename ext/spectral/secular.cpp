// Neighbouring roots are found side by side, one in each lane.
#include "spectral/secular.hpp"

#include <atomic>

#include "core/tuning/spectral.hpp"
#include "kernels/vector.hpp"

namespace lanewise {
namespace {

// Three or four are usual. After the first few every other one is a bisection, which must end.
constexpr int kMostEvaluations = 200, kTrustedEvaluations = 12;

// A little under the cube root of ε.
template <class R>
constexpr R kFinalStep = sizeof(R) == 8 ? 4e-6 : 3e-3;

// body(first) for each register of `count` roots, each of which meets every pole `passes` times.
template <class R>
void for_registers(Index count, int passes, FunctionRef<void(Index)> body) {
  constexpr Index kWidth = Vec<R>::kWidth;
  const int team = team_for(tuning::kFlopsPerPole * passes * count * count);
  parallel_parts(count, team > 1 ? 2 * kWidth : max(count / 8, 32) * kWidth, team,
                 [&](Index first, Index size) {
                   for (Index j = first; j < first + size; j += kWidth) body(j);
                 });
}

}  // namespace

// With μ the offset of λ and uᵢ = μ/(pᵢ − λ), which is at most 1 and so cannot overflow, these are
// sums over all poles but the origin. The equation is then value = z² of the origin.
template <class R>
struct SecularEquation<R>::Sums {
  V value;  // μ + Σ zᵢ²uᵢ
  V slope;  // Σ zᵢ²uᵢ²
  V bend;   // Σ zᵢ²uᵢ³
  V size;   // |μ| + Σ zᵢ²|uᵢ|, to which the rounding error is proportional

  // The factor y by which μ should change. The origin's term is kept exact and the others become
  // one pole that matches two derivatives: value + slope·(y − 1)/(1 − κ(y − 1)) = weight/y.
  LW_INLINE V step(V weight) const {
    const V kappa = min(max(bend / max(slope, V(kSmallestNormal<R>)), V(-1)), V(1));
    const V a = fma(-kappa, value, slope), c = fma(kappa, weight, weight);
    const V b = fma(kappa, value + weight, value - slope);
    const V root = sqrt(abs(fma(b, b, V(4) * a * c)));
    return select(b > V(0), c + c, root - b) / select(b > V(0), b + root, a + a);
  }
};

template <class R>
SecularEquation<R>::SecularEquation(Workspace& workspace, Index most, bool squared)
    : squared_(squared) {
  const Index stride = round_up(most, V::kWidth) + 2 * V::kWidth;
  R* const room = workspace.take<R>(5 * stride + V::kWidth) + V::kWidth;
  d = room;
  z = room + stride;
  weights_ = room + 2 * stride;
  origins_ = room + 3 * stride;
  offsets_ = room + 4 * stride;
}

// The pole of a less the pole of b, with no cancellation of rounded squares.
template <class R>
LW_INLINE Vec<R> SecularEquation<R>::difference(V a, V b) const {
  return squared_ ? (a - b) * (a + b) : a - b;
}

template <class R>
LW_INLINE auto SecularEquation<R>::evaluate(V origin, V offset) const -> Sums {
  Sums sums{offset, 0, 0, abs(offset)};
  for (Index i = 0; i < count; ++i) {
    const V pole = d[i];
    const V u = select(pole == origin, V(0), offset / (difference(pole, origin) - offset));
    const V term = u * V(weights_[i]), square = term * u;
    sums = {sums.value + term, sums.slope + square, fma(square, u, sums.bend),
            sums.size + abs(term)};
  }
  return sums;
}

template <class R>
bool SecularEquation<R>::solve_register(Index first, R total_weight) {
  const V index = V::iota() + V(R(first)), beyond = V(R(count)) - index, far = kInfinity<R>;
  const V below = V::load(d + first), above = V::load(d + first + 1);
  const V weight_below = V::load(weights_ + first), weight_above = V::load(weights_ + first + 1);
  const Truth<V> last = beyond <= V(1);
  const V gap = select(last, far, difference(above, below));

  // The sign half-way tells which pole is nearer. There u = ∓1 for the two, so the sums carry over.
  V distance = select(last, V(total_weight), gap * V(0.5));
  Sums sums = evaluate(below, distance);
  const Truth<V> upper = (!last) & (sums.value < weight_below);
  const V both = weight_below + weight_above,
          swap = select(upper, weight_below - weight_above, V(0));
  sums = {select(upper, both - sums.value, sums.value), sums.slope + swap,
          select(upper, both - sums.bend, sums.bend), sums.size + swap};
  const V origin = select(upper, above, below), weight = select(upper, weight_above, weight_below);
  const V sign = select(upper, V(-1), V(1));
  const V gap_behind =
      select(upper, select(beyond > V(2), difference(V::load(d + first + 2), above), far),
             select(index > V(0), difference(below, V::load(d + first - 1)), far));

  V low = 0, high = distance + distance;
  Truth<V> done = beyond <= V(0);
  for (int evaluations = 1; evaluations < kMostEvaluations; ++evaluations) {
    const V residual = sums.value - weight;
    low = select(residual < V(0), distance, low);
    high = select(residual < V(0), high, distance);
    done = done | (abs(residual) <= (sums.size + weight) * V(kEpsilon<R> / 2)) |
           (high - low <= high * V(2 * kEpsilon<R>));
    // The model's error is the cube of the step over the distance to the poles that it lumps.
    V next = distance * sums.step(weight);
    const V reach = min(gap_behind + distance, gap - distance);
    const Truth<V> final = (next > V(0)) & (abs(next - distance) < reach * V(kFinalStep<R>));
    Truth<V> trusted = final;
    if (evaluations < kTrustedEvaluations || evaluations % 2) {
      trusted = trusted | ((next > low) & (next < high));
    }
    if (!all(trusted | done)) [[unlikely]] {
      const V middle = select(high > low * V(4), sqrt(low) * sqrt(high), (low + high) * V(0.5));
      next = select(trusted, next, select(low > V(0), middle, high * V(0.0625)));
    }
    distance = select(done, distance, next);
    done = done | final;
    if (all(done)) break;
    sums = evaluate(origin, distance * sign);
  }
  origin.store(origins_ + first);
  (distance * sign).store(offsets_ + first);
  return all(done);
}

template <class R>
bool SecularEquation<R>::solve() {
  d[-1] = 0;  // spare lanes read past both ends
  for (Index i = count; i < round_up(count, V::kWidth) + 2; ++i) d[i] = z[i] = weights_[i] = 0;
  for (Index i = 0; i < count; i += V::kWidth) abs2(V::load(z + i)).store(weights_ + i);
  const R total_weight = sum_of_squares(count, z);
  std::atomic<bool> converged = true;
  for_registers<R>(count, 4, [&](Index first) {
    if (!solve_register(first, total_weight)) converged = false;
  });
  return converged;
}

// zᵢ² = Πⱼ (λⱼ − pᵢ) / Πⱼ≠ᵢ (pⱼ − pᵢ). Roots and poles interlace, so partial products stay in
// range.
template <class R>
void SecularEquation<R>::refit() {
  for_registers<R>(count, 1, [&](Index first) {
    const V pole = V::load(d + first);
    V product = 1;
    for (Index j = 0; j < count; ++j) {
      product *= (V(offsets_[j]) - difference(pole, origins_[j])) /
                 select(pole == V(d[j]), V(1), difference(d[j], pole));
    }
    copysign(sqrt(abs(product)), V::load(z + first)).store(z + first);
  });
}

// vᵢ = zᵢ/(pᵢ − λ), and u = (−1, d₁v₁, d₂v₂, …). Factors of μ and μ/σ keep their squares in range.
template <class R>
void SecularEquation<R>::vectors(Index first, const Index* place, const View<R>& right,
                                 const View<R>& left) const {
  const auto normalize = [&](const View<R>& vectors, Index j, V squares) {
    const V factor = V(1) / sqrt(squares);
    R* entries = vectors.data + j;
    for (Index i = count, stride = vectors.col_stride; i > 0; --i, entries += stride) {
      (V::load(entries) * factor).store(entries);
    }
  };
  const bool both = !left.empty();
  for (Index j = 0; j < right.rows; j += V::kWidth) {
    const V origin = V::load(origins_ + first + j), offset = V::load(offsets_ + first + j);
    const V over_value = both ? V(1) / sqrt(fma(origin, origin, offset)) : V(0);
    const V head = -offset * over_value;
    V right_squares = 0, left_squares = head * head;
    for (Index i = 0; i < count; ++i) {
      const V entry = offset / (difference(d[i], origin) - offset) * V(z[i]);
      entry.store(right.data + j + place[i] * right.col_stride);
      right_squares = fma(entry, entry, right_squares);
      if (!both) continue;
      const V stretched = entry * (V(d[i]) * over_value);
      stretched.store(left.data + j + place[i] * left.col_stride);
      left_squares = fma(stretched, stretched, left_squares);
    }
    normalize(right, j, right_squares);
    if (!both) continue;
    head.store(left.at(j, place[0]));
    normalize(left, j, left_squares);
  }
}

template class SecularEquation<float>;
template class SecularEquation<double>;

}  // namespace lanewise
