// Golub and Kahan's bidiagonalisation with one pass over the matrix in each step (Howell, Demmel,
// Fulton, Hammarling and Marmol). Once a column has given its entry of Aᴴu, its entry of the row to
// be cleared is known, and with it, up to a common factor, its weight in Av.
//
// A step's update A ← A − uyᴴ − xvᴴ is left pending, and the next pass applies it.
#include <utility>

#include "factor/householder.hpp"
#include "spectral/sweep.hpp"

namespace lanewise {
namespace {

// A ← A − left·rightᴴ, where left has the columns u and x, and right y and v.
template <class T>
struct Update {
  View<T> left, right;
};

// For step k and the columns j on a route: A takes the pending update, yⱼ ← τAⱼᴴu,
// vⱼ ← conj(aₖⱼ) − yⱼ, and x ← x + Aⱼvⱼ if j > k + 1.
template <class T>
struct Sweep {
  Padded<T> a;
  Index k;
  T tau;
  const T *old_u, *old_x, *old_y, *old_v, *u;
  T *y, *v;

  static double share_of_columns(double work) { return work; }
  Index top(Index) const { return round_down(k, kChunk<T>); }
  void fetch_vectors(Index left, Index right) const {
    fetch(u, k, a.rows);
    fetch(old_x, k, a.rows);
    fetch(old_y, left, right);
    fetch(old_v, left, right);
    set_zero(right - left, y + left), set_zero(right - left, v + left);  // to own them
  }
  void operator()(Route route, T* x) const { run(*this, route, x); }
  static void run(Sweep sweep, Route route, T* x);
};

// A few columns are added to x while the next few are read, which keeps the loads from far away
// going and finds the earlier ones still near.
template <class T>
void Sweep<T>::run(Sweep sweep, Route route, T* x) {
  constexpr int kColumns = tuning::kSweptColumns<T>;
  const Padded<T> a = sweep.a;
  const Index m = a.rows, k = sweep.k, top = round_down(k, kChunk<T>);
  const T *const old_u = sweep.old_u, *const old_x = sweep.old_x, *const u = sweep.u;
  const T *const old_y = sweep.old_y, *const old_v = sweep.old_v;
  T *const y = sweep.y, *const v = sweep.v;
  const Index left = max(route.left, round_down(k + 1, kColumns)), right = min(route.right, a.cols);
  if (left >= right) return;

  const Index groups = ceil_div(right - left, kColumns),
              step = route.backwards ? -kColumns : kColumns;
  Index first = route.backwards ? left + (groups - 1) * kColumns : left;
  T *columns[kColumns], weights[kColumns];
  // With no weight, any column will do that no other part writes to, as the last does to a.zeros.
  const T* earlier[kColumns];
  LW_UNROLL for (int c = 0; c < kColumns; ++c) earlier[c] = u, weights[c] = 0;
  for (Index group = 0; group < groups; ++group, first += step) {
    T on_u[kColumns], on_x[kColumns];
    DotProduct<T> dots[kColumns];
    LW_UNROLL for (int c = 0; c < kColumns; ++c) {
      columns[c] = a.column(first + c);
      on_u[c] = -conj(old_y[first + c]), on_x[c] = -conj(old_v[first + c]);
    }
    for (Index i = top; i < m; i += kChunk<T>) {
      Chunk<T> entries[kColumns], sum = load(x + i);
      const Chunk<T> ui = load(u + i);
      LW_UNROLL for (int c = 0; c < kColumns; ++c) {
        entries[c] = fma(load(old_u + i), on_u[c], load(columns[c] + i));
        entries[c] = fma(load(old_x + i), on_x[c], entries[c]);
        dots[c].add(entries[c], ui);
        sum = fma(load(earlier[c] + i), weights[c], sum);
      }
      LW_UNROLL for (int c = 0; c < kColumns; ++c) store(columns[c] + i, entries[c]);
      store(x + i, sum);
    }
    LW_UNROLL for (int c = 0; c < kColumns; ++c) {
      const Index j = first + c;
      const T yj = dots[c].total() * sweep.tau, vj = conj(columns[c][k]) - yj;
      y[j] = yj;
      v[j] = vj;
      weights[c] = j > k + 1 ? vj : T(0);
      earlier[c] = columns[c];
    }
  }
  for (Index i = top; i < m; i += kChunk<T>) {
    Chunk<T> sum = load(x + i);
    LW_UNROLL for (int c = 0; c < kColumns; ++c) sum = fma(load(earlier[c] + i), weights[c], sum);
    store(x + i, sum);
  }
}

template <class T>
class Reduction {
 public:
  Reduction(const View<T>& a, const Bidiagonal<T>& result)
      : m_(a.rows), n_(a.cols), a_(a, workspace_), result_(result) {}

  void run() {
    partial_sums_ = column_major<T>(workspace_, a_.rows, tuning::sweep_parts(n_, bytes(0)) - 1);
    Update<T> pending = zero_update(), fresh = zero_update();
    for (Index k = 0; k < n_; ++k, std::swap(pending, fresh)) step(k, pending, fresh);
  }

 private:
  // Of what is left at step k.
  double bytes(Index k) const { return double(m_ - k) * (n_ - k) * sizeof(T); }

  Update<T> zero_update() {
    const Update<T> update{column_major<T>(workspace_, a_.rows, 2),
                           column_major<T>(workspace_, round_up(n_, kChunk<T>), 2)};
    set_zero(update.left);
    set_zero(update.right);
    return update;
  }

  // Reduces column k and row k.
  void step(Index k, const Update<T>& pending, const Update<T>& fresh) {
    const Index next = k + 1, top = round_down(k, kChunk<T>);
    T *const column = a_.at(0, k), *const u = fresh.left.at(0, 0), *const x = fresh.left.at(0, 1);
    T *const y = fresh.right.at(0, 0), *const v = fresh.right.at(0, 1);
    const T weights[] = {conj(pending.right(k, 0)), conj(pending.right(k, 1))};
    subtract_columns(pending.left, k, weights, column);
    const Reflector<T> left = make_reflector(m_ - k, column + k);
    result_.d[k] = left.beta;
    result_.left.tau[k] = left.tau;
    if (next == n_) return;
    copy(a_.rows - top, column + top, u + top);
    clear_before(k, u);
    for (Index c = 0; c < 2; ++c) clear_before(next, pending.right.at(0, c));

    const Index parts = tuning::sweep_parts(n_ - k, bytes(k));
    const auto& [old_left, old_right] = pending;
    const Sweep<T> sweep{a_,
                         k,
                         left.tau,
                         old_left.at(0, 0),
                         old_left.at(0, 1),
                         old_right.at(0, 0),
                         old_right.at(0, 1),
                         u,
                         y,
                         v};
    sweep_in_parts(sweep, next, parts, partial_sums_, x);
    if (parts > 1) fetch(v, next, n_), fetch(y, next, n_);
    clear_before(next, y);
    clear_before(next, v);
    const T head = v[next];
    const Reflector<T> right = make_reflector(n_ - next, v + next);
    result_.e[k] = right.beta;
    result_.right.tau[k] = right.tau;
    if (!result_.right.v.empty()) copy(n_ - next, v + next, result_.right.v.at(k, k));

    // x = τ(A − uyᴴ)·v, where the sweep has summed over a multiple of v's tail.
    const T factor = tail_factor(next, head, right, v, x), tau = right.tau;
    const Index start = round_down(next, kChunk<T>);
    const T along = -dot(round_up(n_, kChunk<T>) - start, y + start, v + start);
    const T* const first_column = a_.at(0, next);
    for (Index i = start; i < a_.rows; i += kChunk<T>) {
      store(x + i, fma(load(u + i), along, fma(load(x + i), factor, load(first_column + i))) * tau);
    }
    clear_before(next, x);
  }

  // What turns x into the product of A and v's tail. If the row was so small that the sweep's
  // products may have underflowed, x is formed again.
  T tail_factor(Index next, T head, const Reflector<T>& h, const T* v, T* x) {
    if (is_zero(h.tau)) return 0;
    if (abs2(h.beta * kEpsilon<T>) >= kSmallestNormal<T>) return T(1) / (head - T(h.beta));
    set_zero(a_.rows - next, x + next);
    subtract_columns(a_.col_range(next + 1, n_ - next - 1), next, v + next + 1, x);
    return -1;
  }

  Workspace workspace_;
  const Index m_, n_;
  const Padded<T> a_;
  const Bidiagonal<T>& result_;
  View<T> partial_sums_;
};

}  // namespace

template <ScalarElement T>
Bidiagonal<T> bidiagonalize_in_sweeps(const View<T>& a, bool keep_right, Workspace& workspace) {
  const Bidiagonal<T> result = bidiagonal_storage(a, keep_right, workspace);
  Reduction<T>(a, result).run();
  return result;
}

#define LW_INSTANTIATE(T) \
  template Bidiagonal<T> bidiagonalize_in_sweeps(const View<T>&, bool, Workspace&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
