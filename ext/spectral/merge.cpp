// In the bases of its halves, a tridiagonal block is diag(d) + zzᵀ (Cuppen) and a bidiagonal one is
// diag(d) + e₀zᵀ (Gu and Eisenstat). What does not deflate goes to the secular equation.
#include "spectral/merge.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "blas/gemm.hpp"
#include "core/tuning/spectral.hpp"
#include "kernels/matvec.hpp"
#include "spectral/rotation.hpp"
#include "spectral/secular.hpp"

namespace lanewise {
namespace {

// The halves in which a vector has entries. Memory in the other half is undefined.
enum Support : std::uint8_t { kTop, kBoth, kBottom };

// The vectors that take part in the secular equation, without their zero halves.
template <class R>
struct Halves {
  View<R> top, bottom;
};

template <class R>
class Merge {
 public:
  Merge(const Division<R>& division, Span span)
      : division_(division),
        span_(span),
        size_(span.size()),
        half_(span.middle - span.first),
        top_rows_(division.ends_only ? 1 : half_),
        sides_(division.left.empty() ? 1 : 2),
        bases_{division.block(division.right, span), division.block(division.left, span)},
        values_(division.values + span.first),
        order_(division.order + span.first),
        z_(workspace_.take<R>(size_)),
        support_(workspace_.take<Support>(size_)),
        kept_(workspace_.take<Index>(size_, 3)),
        deflated_(kept_ + size_),
        scratch_(deflated_ + size_),
        equation_(workspace_, size_, division.bidiagonal) {}

  bool run() {
    couple();
    deflate();
    const Index count = equation_.count;
    // The pole at 0 cannot deflate, so it is given some weight. Its root is proportional to that.
    R shrinkage = 1;
    if (division_.bidiagonal && abs(equation_.z[0]) < kTolerance) {
      shrinkage = abs(equation_.z[0]) / kTolerance;
      equation_.z[0] = copysign(kTolerance, equation_.z[0]);
    }
    if (count > 0 && !equation_.solve()) return false;
    Halves<R> halves[2];
    gather(halves);
    clear_leading_slots();
    const bool is_needed = !division_.ends_only || size_ < division_.right.cols;
    if (count > 0 && is_needed) multiply(halves);
    for (Index j = 0; j < count; ++j) values_[j] = equation_.value(j) * unit_scale(scale_);
    if (division_.bidiagonal) values_[0] *= shrinkage;
    for (Index j = 0; j < count; ++j) kept_[j] = j;
    interleave(kept_, count, deflated_, deflated_count_, order_);
    return true;
  }

 private:
  // What deflation may neglect in a block that is scaled to a norm near 1.
  static constexpr R kTolerance = 4 * kEpsilon<R>;

  // Forms z from the rows where the halves meet, and picks the scale. Values that z does not touch
  // have no say in that, so a small block keeps its accuracy beside a large one.
  void couple() {
    const R e = division_.e[span_.middle - 1];
    const R above = division_.bidiagonal ? division_.d[span_.middle - 1] : abs(e);
    const View<R>& right = bases_[0];
    const Index last_row = division_.ends_only ? 1 : half_ - 1;
    const Index first_row = division_.ends_only ? 0 : half_;
    R norm = max(abs(above), abs(e));
    for (Index s = 0; s < size_; ++s) {
      support_[s] = s < half_ ? kTop : kBottom;
      z_[s] = right(s < half_ ? last_row : first_row, s);
      if (z_[s] != 0 && (s < half_ ? above : e) != 0) norm = max(norm, abs(values_[s]));
    }
    scale_ = unit_scale(norm);
    const R root = sqrt(abs(e) * scale_);
    scale(half_, division_.bidiagonal ? above * scale_ : root, z_);
    scale(size_ - half_, division_.bidiagonal ? e * scale_ : copysign(root, e), z_ + half_);
    leverage_ = division_.bidiagonal ? 1 : root * R(1.5);
  }

  void widen(Index slot) {
    if (support_[slot] == kBoth) return;
    for (int side = 0; side < sides_; ++side) {
      const View<R>& basis = bases_[side];
      const bool top = support_[slot] == kTop;
      set_zero(top ? basis.rows - top_rows_ : top_rows_, basis.at(top ? top_rows_ : 0, slot));
    }
    support_[slot] = kBoth;
  }

  // Moves all of z[from] to z[to], by rotating the vectors of the first `sides` sides. c ≥ 0.
  Rotation<R> concentrate(Index from, Index to, int sides) {
    const R sign = copysign(R(1), z_[to]);
    const Rotation<R> g = make_rotation(z_[to] * sign, z_[from] * sign, true);
    z_[to] = g.r * sign;
    if (support_[from] != support_[to]) {
      widen(from);
      widen(to);
    }
    const Index first = support_[to] == kBottom ? top_rows_ : 0;
    const Index end = support_[to] == kTop ? top_rows_ : bases_[0].rows;
    for (int side = 0; side < sides; ++side) {
      rotate(end - first, g.c, g.s, bases_[side].at(first, to), bases_[side].at(first, from));
    }
    return g;
  }

  // Sorts the slots into those that are kept for the equation and those that are solved already:
  // their z is negligible, or can be rotated into that of a slot with nearly the same value.
  void deflate() {
    const Index spare = division_.bidiagonal, joint = half_ - 1;
    Index count = 0;
    if (division_.bidiagonal) {
      widen(size_ - 1);
      if (z_[size_ - 1] != 0) concentrate(size_ - 1, joint, 1);
      kept_[count++] = joint;
    }
    for (Index i = half_; i < size_ - spare; ++i) order_[i] += half_;
    interleave(order_, half_ - spare, order_ + half_, size_ - half_ - spare, scratch_);
    for (Index i = 0; i < size_ - 2 * spare; ++i) {
      const Index slot = scratch_[i];
      if (abs(z_[slot]) * leverage_ <= kTolerance) {
        add_deflated(slot);
      } else if (division_.bidiagonal && values_[slot] * scale_ <= kTolerance) {
        values_[slot] *= concentrate(slot, joint, 1).c;
        add_deflated(slot);
      } else if (count > spare && are_close(kept_[count - 1], slot)) {
        const Index previous = std::exchange(kept_[count - 1], slot);
        const R shift =
            abs2(concentrate(previous, slot, sides_).s) * (values_[slot] - values_[previous]);
        const R lower = values_[previous];
        values_[previous] += shift;
        values_[slot] = max(values_[slot] - shift, lower);
        add_deflated(previous);
      } else {
        kept_[count++] = slot;
      }
    }
    equation_.count = count;
    for (Index i = 0; i < count; ++i) {
      equation_.d[i] = values_[kept_[i]] * scale_;
      equation_.z[i] = z_[kept_[i]];
    }
  }

  // Whether the entry that `concentrate` would create off the diagonal is negligible.
  bool are_close(Index a, Index b) const {
    const R gap = (values_[b] - values_[a]) * scale_;
    return abs(gap * z_[a] * z_[b]) <= kTolerance * (abs2(z_[a]) + abs2(z_[b]));
  }

  void add_deflated(Index slot) {
    Index i = deflated_count_++;
    for (; i > 0 && values_[deflated_[i - 1]] > values_[slot]; --i) deflated_[i] = deflated_[i - 1];
    deflated_[i] = slot;
  }

  // Merges two lists of slots that ascend by value.
  void interleave(const Index* a, Index a_count, const Index* b, Index b_count, Index* to) const {
    const Index *a_end = a + a_count, *b_end = b + b_count;
    while (a < a_end && b < b_end) {
      const bool second = values_[*b] < values_[*a];  // unpredictable, so no branch depends on it
      *to++ = *(second ? b : a);
      a += !second;
      b += second;
    }
    std::copy(b, b_end, std::copy(a, a_end, to));
  }

  // body(i) for `count` slots' worth of copying.
  void for_slots(Index count, auto body) const {
    const int team = team_for_bytes(double(count) * sides_ * bases_[0].rows * sizeof(R));
    if (count == 0) return;
    parallel_parts(count, ceil_div(count, team), team, [&](Index first, Index size) {
      for (Index i = first; i < first + size; ++i) body(i);
    });
  }

  // Copies out the kept vectors in the order top, both, bottom; scratch_[i] is where pole i went.
  void gather(Halves<R>* halves) {
    const Index count = equation_.count, bottom_rows = bases_[0].rows - top_rows_;
    Index counts[3] = {};
    for (Index i = 0; i < count; ++i) scratch_[i] = counts[support_[kept_[i]]]++;
    const Index starts[3] = {0, counts[kTop], counts[kTop] + counts[kBoth]};
    for (Index i = 0; i < count; ++i) scratch_[i] += starts[support_[kept_[i]]];
    for (int side = 0; side < sides_; ++side) {
      halves[side] = {column_major<R>(workspace_, top_rows_, starts[kBottom]),
                      column_major<R>(workspace_, bottom_rows, count - starts[kBoth])};
    }
    for_slots(count, [&](Index i) {
      const Index slot = kept_[i], place = scratch_[i];
      for (int side = 0; side < sides_; ++side) {
        const auto& [top, bottom] = halves[side];
        const R* const vector = bases_[side].at(0, slot);
        if (place < top.cols) copy(top.rows, vector, top.at(0, place));
        if (place < starts[kBoth]) continue;
        copy(bottom.rows, vector + top.rows, bottom.at(0, place - starts[kBoth]));
      }
    });
  }

  // The new vectors take the leading slots, so deflated ones move to slots that were gathered.
  void clear_leading_slots() {
    const Index count = equation_.count;
    Index* const targets = order_;
    for (Index i = 0, next = 0; i < deflated_count_; ++i) {
      while (deflated_[i] < count && kept_[next] < count) ++next;
      targets[i] = deflated_[i] < count ? kept_[next++] : deflated_[i];
    }
    for_slots(deflated_count_, [&](Index i) {
      widen(deflated_[i]);
      const Index from = std::exchange(deflated_[i], targets[i]), to = targets[i];
      if (from == to) return;
      values_[to] = values_[from];
      for (int side = 0; side < sides_; ++side) {
        copy(bases_[side].rows, bases_[side].at(0, from), bases_[side].at(0, to));
      }
    });
  }

  // The equation's vectors are formed a panel at a time, and never exist as a whole.
  void multiply(const Halves<R>* halves) {
    constexpr Index kWidth = Vec<R>::kWidth;
    equation_.refit();
    const Index count = equation_.count;
    const int team = team_for((tuning::kFlopsPerPole + sides_ * bases_[0].rows) * count * count);
    const Index most = division_.ends_only ? 4 * kWidth : tuning::kMergedVectors;
    const Index panel = round_up(
        ceil_div(count, round_up(ceil_div(count, most), count > most / 4 ? 2 : 1)), kWidth);
    std::atomic<Index> next = 0;
    parallel_for(team, team, [&](Index) {  // one task a thread, so that its panels are taken once
      Workspace workspace;
      const View<R> right = column_major<R>(workspace, panel, count);
      const View<R> left = column_major<R>(workspace, sides_ == 2 ? panel : 0, count);
      for (Index first; (first = next.fetch_add(panel)) < count;) {
        if (first > 0) checkpoint();
        const Index width = min(panel, count - first);
        equation_.vectors(first, scratch_, right.row_range(0, round_up(width, kWidth)), left);
        for (int side = 0; side < sides_; ++side) {
          const auto& [top, bottom] = halves[side];
          const View<R> weights = (side == 0 ? right : left).row_range(0, width);
          const View<R> to = bases_[side].col_range(first, width);
          combine(top, weights.col_range(0, top.cols), to.row_range(0, top.rows));
          combine(bottom, weights.from(0, count - bottom.cols), to.from(top.rows, 0));
        }
      }
    });
  }

  // to ← vectors·weightsᵀ
  static void combine(const View<R>& vectors, const View<R>& weights, const View<R>& to) {
    if (to.rows > 1) return gemm<R>(1, vectors, weights.t(), 0, to);
    Workspace workspace;
    R* const row = workspace.take<R>(to.cols);
    set_zero(to.cols, row);
    add_columns<R>(weights, [&](Index j) { return vectors(0, j); }, row);
    for (Index j = 0; j < to.cols; ++j) to(0, j) = row[j];
  }

  Workspace workspace_;
  const Division<R>& division_;
  const Span span_;
  const Index size_, half_, top_rows_;
  const int sides_;
  const View<R> bases_[2];  // right and left
  R* const values_;
  Index* const order_;
  R* const z_;
  Support* const support_;
  Index *const kept_, *const deflated_, *const scratch_;
  SecularEquation<R> equation_;
  Index deflated_count_ = 0;
  R scale_ = 1;
  R leverage_ = 1;  // by how much more than itself an entry of z changes the block
};

}  // namespace

template <class R>
bool merge(const Division<R>& division, Span span) {
  return Merge<R>(division, span).run();
}

template bool merge(const Division<float>&, Span);
template bool merge(const Division<double>&, Span);

}  // namespace lanewise
