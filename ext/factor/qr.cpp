#include "factor/qr.hpp"

#include <utility>

#include "core/tuning/factor.hpp"
#include "factor/block_reflector.hpp"
#include "factor/householder.hpp"
#include "factor/lookahead.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

template <class E>
void qr_unblocked(const View<E>& a, E* tau) {
  for (Index k = 0; k < min(a.rows, a.cols); ++k) {
    if (a.rows > tuning::kReflectedRowsPerCheckpoint) checkpoint();
    const Reflector<E> h = make_reflector(a.rows - k, a.at(k, k));
    if (k + 1 < a.cols) reflect_columns<E>(a.at(k, k), conj(h.tau), a.from(k, k + 1));
    a(k, k) = h.beta;
    tau[k] = h.tau;
  }
}

// Right-looking by panels, each factored in a column-major copy and applied as a block reflector.
template <class T>
void qr_panelled(const View<T>& a, T* tau) {
  const Index m = a.rows, n = a.cols, steps = min(m, n), width = tuning::reflector_width<T>(steps);
  const Index panels = ceil_div(steps, width);
  const auto start = [&](Index j) { return j < panels ? j * width : steps + (j - panels) * width; };
  const auto below = [&](Index k, Index j) {
    return a.block(start(k), start(j), m - start(k), min(start(j + 1), n) - start(j));
  };
  // V is written out in A itself; R's diagonal blocks wait elsewhere until the end.
  Workspace workspace;
  BlockReflector<T>* const blocks = workspace.take<BlockReflector<T>>(panels);
  View<T>* const r = workspace.take<View<T>>(panels);
  for (Index k = 0; k < panels; ++k) {
    const View<T> panel = below(k, k);
    const Index w = panel.cols;
    const View<T> v = a.has_contiguous_cols() ? panel : column_major<T>(workspace, panel.rows, w);
    blocks[k] = {v, panel, column_major<T>(workspace, w, w)};
    r[k] = column_major<T>(workspace, w, w);
  }
  const auto factor = [&](Index k) {
    const auto& [v, panel, t] = blocks[k];
    if (v.data != panel.data) copy<T>(panel, v);
    factor_panel(v, r[k], t);
    if (v.data != panel.data) copy<T>(v, panel);
  };
  factor_with_lookahead(panels, panels + ceil_div(n - steps, width),
                        team_for(kFlops<T> * m * n * steps / 4), factor,
                        [&](Index k, Index j) { blocks[k].apply(true, below(k, j)); });
  for (Index k = 0; k < panels; ++k) {
    for (Index j = 0; j < r[k].cols; ++j) {
      tau[start(k) + j] = blocks[k].t(j, j);
      for (Index i = 0; i <= j; ++i) blocks[k].v_rows(i, j) = r[k](i, j);
    }
  }
}

enum class Operator { kQ, kAdjoint, kQOfIdentity };

// With C = I and the reflectors taken last to first, Hₖ finds zeros left of column k.
template <class E>
void reflect_unblocked(const Reflectors<E>& q, Operator op, const View<E>& c) {
  const Index count = q.v.cols;
  for (Index step = 0; step < count; ++step) {
    const Index k = op == Operator::kAdjoint ? step : count - 1 - step;
    if (c.rows > tuning::kReflectedRowsPerCheckpoint) checkpoint();
    const E saved = std::exchange(q.v(k, k), E(1));
    reflect_columns<E>(q.v.at(k, k), conj_if(op == Operator::kAdjoint, q.tau[k]),
                       c.from(k, op == Operator::kQOfIdentity ? k : 0));
    q.v(k, k) = saved;
  }
}

// A few block reflectors are built at a time, and then blocks of columns go through them all
// independently, while in cache.
template <class T>
void reflect_blocked(const Reflectors<T>& q, Operator op, const View<T>& c) {
  const Index m = c.rows, count = q.v.cols, width = tuning::reflector_width<T>(min(count, c.cols));
  const Index total = ceil_div(count, width);
  const Index part = even_part(c.cols, tuning::reflected_columns<T>(c.cols), tuning::kTileCols<T>);
  const int team = team_for(kFlops<T> * m * count * (c.cols + width));
  for (Index done = 0; done < total; done += tuning::kReflectorBlocks) {
    const Index batch = min(tuning::kReflectorBlocks, total - done);
    const auto start = [&](Index b) {
      return (op == Operator::kAdjoint ? done + b : total - 1 - done - b) * width;
    };
    Workspace workspace;
    BlockReflector<T> blocks[tuning::kReflectorBlocks];
    for (Index b = 0; b < batch; ++b) {
      blocks[b] = block_reflector_storage<T>(workspace, m - start(b), min(width, count - start(b)));
    }
    parallel_for(batch, team, [&](Index b) {
      const Index k = start(b);
      gather_reflectors<T>(q.v.block(k, k, m - k, blocks[b].v.cols), q.tau + k, blocks[b]);
    });
    const Index parts = ceil_div(c.cols, part);
    parallel_for(parts, team, [&](Index task) {
      const Index left = (parts - 1 - task) * part, right = min(left + part, c.cols);
      for (Index b = 0; b < batch; ++b) {
        const Index k = start(b), j = op == Operator::kQOfIdentity ? max(left, k) : left;
        if (j < right) blocks[b].apply(op == Operator::kAdjoint, c.block(k, j, m - k, right - j));
      }
    });
  }
}

template <class E>
void reflect(const Reflectors<E>& q, Operator op, const View<E>& c) {
  if (q.v.empty() || c.empty()) return;
  if constexpr (ScalarElement<E>) {
    if (tuning::blocks_reflectors<E>(c.rows, c.cols, q.v.cols) || !q.v.has_contiguous_cols() ||
        !c.has_contiguous_cols()) {
      return reflect_blocked(q, op, c);
    }
  }
  reflect_unblocked(q, op, c);
}

}  // namespace

template <class E>
Reflectors<E> qr(const View<E>& a, E* tau) {
  const Reflectors<E> q{a.col_range(0, min(a.rows, a.cols)), tau};
  if constexpr (ScalarElement<E>) {
    if (a.rows * a.cols > tuning::kUnblockedQr<E> && q.v.cols > tuning::kQrBase) {
      qr_panelled(a, tau);
      return q;
    }
  }
  qr_unblocked(a, tau);
  return q;
}

template <class E>
void form_q(const Reflectors<E>& reflectors, const View<E>& q, const Real<E>* signs) {
  set_identity(q);
  for (Index j = 0; signs && j < reflectors.v.cols; ++j) q(j, j) = signs[j];
  reflect(reflectors, Operator::kQOfIdentity, q);
}

template <class E>
void form_bordered_q(const Reflectors<E>& reflectors, const View<E>& q) {
  for (Index i = 0; i < q.rows; ++i) q(i, 0) = q(0, i) = E(Base<E>(i == 0));
  if (q.rows > 1) form_q(reflectors, q.from(1, 1));
}

template <class E>
void apply_q(const Reflectors<E>& reflectors, bool adjoint, const View<E>& c) {
  reflect(reflectors, adjoint ? Operator::kAdjoint : Operator::kQ, c);
}

#define LW_INSTANTIATE(E)                                                     \
  template Reflectors<E> qr(const View<E>&, E*);                              \
  template void form_q(const Reflectors<E>&, const View<E>&, const Real<E>*); \
  template void form_bordered_q(const Reflectors<E>&, const View<E>&);        \
  template void apply_q(const Reflectors<E>&, bool, const View<E>&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
