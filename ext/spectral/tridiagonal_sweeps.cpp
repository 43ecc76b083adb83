// Householder's tridiagonalisation with one pass over the matrix in each step. A step's update
// A ← A − vwᴴ − wvᴴ is left pending, and the next step applies it on its way to Av.
#include <utility>

#include "factor/householder.hpp"
#include "spectral/sweep.hpp"

namespace lanewise {
namespace {

// y ← y + Av for the columns from `first` on that lie on a route, and their mirror images, after A
// has taken the pending pair. Diagonal blocks are stored in full.
template <class T>
struct Sweep {
  Padded<T> a;
  Index first;
  const T *old_v, *old_w, *v;

  // That of the last columns, if they hold this share of the triangle.
  static double share_of_columns(double work) { return sqrt(work); }
  // The first row that the columns from `left` on reach.
  Index top(Index left) const { return left; }
  void fetch_vectors(Index left, Index) const {
    fetch(v, left, a.rows);
    fetch(old_w, left, a.rows);
  }
  void operator()(Route route, T* y) const { run(*this, route, y); }
  static void run(Sweep sweep, Route route, T* y);
};

template <class T>
void Sweep<T>::run(Sweep sweep, Route route, T* y) {
  constexpr int kColumns = tuning::kSweptColumns<T>;
  const Padded<T> a = sweep.a;
  const Index n = a.rows, first = sweep.first;
  const T *const old_v = sweep.old_v, *const old_w = sweep.old_w, *const v = sweep.v;
  for (Index done = 0; done < route.right - route.left; done += kChunk<T>) {
    const Index block = route.backwards ? route.right - kChunk<T> - done : route.left + done;
    DotProduct<T> mirrored[kChunk<T>];
    const Index end = min(block + kChunk<T>, a.cols);
    for (Index j = max(block, round_down(first, kColumns)); j < end; j += kColumns) {
      T* columns[kColumns];
      T on_v[kColumns], on_w[kColumns], weights[kColumns];
      DotProduct<T> dots[kColumns];
      LW_UNROLL for (int c = 0; c < kColumns; ++c) {
        columns[c] = a.column(j + c);
        weights[c] = v[j + c];
        on_v[c] = -conj(old_w[j + c]), on_w[c] = -conj(old_v[j + c]);
      }
      const auto visit = [&](Index i, bool below) LW_INLINE_LAMBDA {
        Chunk<T> entries[kColumns], sum = load(y + i);
        const Chunk<T> vi = load(v + i);
        LW_UNROLL for (int c = 0; c < kColumns; ++c) {
          entries[c] = fma(load(old_v + i), on_v[c], load(columns[c] + i));
          entries[c] = fma(load(old_w + i), on_w[c], entries[c]);
          sum = fma(entries[c], weights[c], sum);
          if (below) dots[c].add(entries[c], vi);
        }
        LW_UNROLL for (int c = 0; c < kColumns; ++c) store(columns[c] + i, entries[c]);
        store(y + i, sum);
      };
      visit(block, false);
      for (Index i = block + kChunk<T>; i < n; i += kChunk<T>) visit(i, true);
      LW_UNROLL for (int c = 0; c < kColumns; ++c) mirrored[j - block + c] = dots[c];
    }
    store(y + block, load(y + block) + totals(mirrored));
  }
}

template <class T>
class Reduction {
 public:
  Reduction(const View<T>& a, Real<T>* d, Real<T>* e, T* tau)
      : n_(a.rows), a_(a, workspace_), d_(d), e_(e), tau_(tau) {}

  void run() {
    partial_sums_ = column_major<T>(workspace_, a_.rows, tuning::sweep_parts(n_, bytes(0)) - 1);
    for (Index j = 0; j < a_.cols; ++j) {
      for (Index i = round_down(j, kChunk<T>); i < j; ++i) a_(i, j) = conj(a_(j, i));
    }
    const View<T> pairs = column_major<T>(workspace_, a_.rows, 4);
    set_zero(pairs);
    View<T> pending = pairs.col_range(0, 2), fresh = pairs.col_range(2, 2);
    for (Index k = 0; k < n_; ++k, std::swap(pending, fresh)) step(k, pending, fresh);
  }

 private:
  // Of the triangle that is left at step k.
  double bytes(Index k) const { return double(n_ - k) * (n_ - k) * sizeof(T) / 2; }

  // Reduces column k. `pending` has the last step's v and w, and `fresh` takes this one's.
  void step(Index k, const View<T>& pending, const View<T>& fresh) {
    const Index next = k + 1, top = round_down(next, kChunk<T>), length = a_.rows - top;
    T *const column = a_.at(0, k), *const v = fresh.at(0, 0), *const w = fresh.at(0, 1);
    const T weights[] = {conj(pending(k, 1)), conj(pending(k, 0))};
    subtract_columns(pending, k, weights, column);
    d_[k] = real(column[k]);
    if (next == n_) return;
    for (Index c = 0; c < pending.cols; ++c) clear_before(next, pending.at(0, c));
    const Reflector<T> h = make_reflector(n_ - next, column + next);
    e_[k] = h.beta;
    tau_[k] = h.tau;
    copy(length, column + top, v + top);
    clear_before(next, v);

    const Index parts = tuning::sweep_parts(n_ - k, bytes(k));
    const Sweep<T> sweep{a_, next, pending.at(0, 0), pending.at(0, 1), v};
    sweep_in_parts(sweep, next, parts, partial_sums_, w);
    // w = τAv − ½|τ|²(vᴴAv)·v
    clear_before(next, w);
    const T tau = h.tau;
    const T along = real(dot(length, v + top, w + top)) * abs2(tau) * Real<T>(-0.5);
    for (Index i = top; i < a_.rows; i += kChunk<T>) {
      store(w + i, fma(load(v + i), along, load(w + i) * tau));
    }
  }

  Workspace workspace_;
  const Index n_;
  const Padded<T> a_;
  Real<T>*const d_, *const e_;
  T* const tau_;
  View<T> partial_sums_;
};

}  // namespace

template <ScalarElement T>
Reflectors<T> tridiagonalize_in_sweeps(const View<T>& a, Real<T>* d, Real<T>* e, T* tau) {
  Reduction<T>(a, d, e, tau).run();
  return {a.block(1, 0, a.rows - 1, a.rows - 1), tau};
}

#define LW_INSTANTIATE(T) \
  template Reflectors<T> tridiagonalize_in_sweeps(const View<T>&, Real<T>*, Real<T>*, T*);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
