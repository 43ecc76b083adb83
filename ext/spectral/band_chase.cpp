// Sweep s clears column s below its subdiagonal. That raises a bulge, of which each further step
// clears the first column alone, one block further down (Murata and Horikoshi; Lang).
#include "factor/householder.hpp"
#include "spectral/band.hpp"
#include "spectral/sweep.hpp"

namespace lanewise {
namespace {

// A square block of the band, as wide as the band is.
template <class T>
struct Square {
  static constexpr Index kSize = BandMatrix<T>::kWidth, kStride = BandMatrix<T>::kStride;
  static constexpr int kStrip = int(min(kSize / kChunk<T>, native::kRegisters / 8));

  T* data;

  LW_INLINE T& operator()(Index i, Index j) const { return data[i + j * kStride]; }

  // x ← Av
  __attribute__((noinline)) void times(const T* v, T* x) const {
    set_zero(kSize, x);
    add_columns<T>({data, kSize, kSize, 1, kStride}, [&](Index j) { return v[j]; }, x);
  }

  // y ← Aᴴu
  __attribute__((noinline)) void adjoint_times(const T* u, T* y) const {
    for (Index j = 0; j < kSize; j += kChunk<T>) {
      DotProduct<T> dots[kChunk<T>];
      for (Index i = 0; i < kSize; i += kChunk<T>) {
        LW_UNROLL for (int c = 0; c < kChunk<T>; ++c) {
          dots[c].add(load(&(*this)(i, j + c)), load(u + i));
        }
      }
      store(y + j, totals(dots));
    }
  }

  // A ← A − xvᴴ − uyᴴ
  __attribute__((noinline)) void subtract(const T* x, const T* v, const T* u, const T* y) const {
    for (Index i = 0; i < kSize; i += kStrip * kChunk<T>) {
      Chunk<T> xs[kStrip], us[kStrip];
      LW_UNROLL for (int c = 0; c < kStrip; ++c) {
        xs[c] = load(x + i + c * kChunk<T>) * Real<T>(-1);
        us[c] = load(u + i + c * kChunk<T>) * Real<T>(-1);
      }
      T* column = data + i;
      for (Index j = 0; j < kSize; ++j, column += kStride) {
        const T on_x = conj(v[j]), on_u = conj(y[j]);
        LW_UNROLL for (int c = 0; c < kStrip; ++c) {
          T* const entries = column + c * kChunk<T>;
          store(entries, fma(us[c], on_u, fma(xs[c], on_x, load(entries))));
        }
      }
    }
  }
};

template <class T>
class Chase {
 public:
  static constexpr Index kWidth = BandMatrix<T>::kWidth;

  // I − τvvᴴ
  struct alignas(Workspace::kAlignment) Householder {
    T v[kWidth], tau;

    // Makes it from the vector in v, and returns β.
    __attribute__((noinline)) Real<T> make() {
      const Reflector<T> h = make_reflector(kWidth, v);
      tau = h.tau;
      return h.beta;
    }
  };

  const BandMatrix<T>& m;
  bool hermitian;
  Real<T>* e;
  ChasedReflectors<T> q, p;

  // Step k of a sweep. `right` is the reflector from the right that one step leaves to the next.
  void step(Index sweep, Index k, Householder& right) const {
    const Index i = sweep + 1 + k * kWidth;
    if (i >= m.rows) return;
    Householder left;
    if (k == 0) {
      copy(kWidth, m.at(i, sweep), left.v);
      e[sweep] = left.make();
    } else {
      clear_column({m.at(i, i - kWidth)}, right, left);
    }
    record(q, sweep, i, left);
    if (hermitian) {
      reflect_both_sides({m.at(i, i)}, right = left);
    } else {
      clear_row({m.at(i, i)}, left, right);
      record(p, sweep, i, right);
    }
  }

 private:
  static void record(const ChasedReflectors<T>& to, Index sweep, Index row, const Householder& h) {
    if (to.storage.empty()) return;
    copy(to.length(row), h.v, to.at(sweep, row));
    *to.at(sweep, row) = h.tau;
  }

  // x ← τ(x − α·u)
  static LW_INLINE void finish(T* x, T alpha, const T* u, T tau) {
    for (Index i = 0; i < kWidth; i += kChunk<T>) {
      store(x + i, fma(load(u + i), -alpha, load(x + i)) * tau);
    }
  }

  // Applies `right`, and then the `left` that clears the first column.
  static void clear_column(Square<T> a, const Householder& right, Householder& left) {
    alignas(Workspace::kAlignment) T x[kWidth], y[kWidth];
    a.times(right.v, x);
    scale(kWidth, right.tau, x);
    for (Index i = 0; i < kWidth; i += kChunk<T>) store(left.v + i, load(&a(i, 0)) - load(x + i));
    const Real<T> beta = left.make();
    a.adjoint_times(left.v, y);
    finish(y, dot(kWidth, x, left.v), right.v, left.tau);
    a.subtract(x, right.v, left.v, y);
    set_zero(kWidth, &a(0, 0));
    a(0, 0) = beta;
  }

  // Applies `left`, and then the `right` that clears the first row.
  static void clear_row(Square<T> a, const Householder& left, Householder& right) {
    alignas(Workspace::kAlignment) T x[kWidth], y[kWidth];
    for (Index j = 0; j < kWidth; ++j) right.v[j] = conj(a(0, j));
    a.adjoint_times(left.v, y);
    scale(kWidth, left.tau, y);
    axpy(kWidth, T(-1), y, right.v);
    const Real<T> beta = right.make();
    a.times(right.v, x);
    finish(x, dot(kWidth, y, right.v), left.v, right.tau);
    a.subtract(x, right.v, left.v, y);
    for (Index j = 0; j < kWidth; ++j) a(0, j) = j == 0 ? beta : 0;
  }

  // The block is held in full. Only its last column is new since the sweep before.
  static void reflect_both_sides(Square<T> a, const Householder& h) {
    alignas(Workspace::kAlignment) T w[kWidth];
    for (Index i = 0; i + 1 < kWidth; ++i) a(i, kWidth - 1) = conj(a(kWidth - 1, i));
    a.times(h.v, w);
    finish(w, conj(h.tau) * (real(dot(kWidth, h.v, w)) / 2), h.v, h.tau);
    a.subtract(w, h.v, h.v, w);
  }
};

// Runs `count` sweeps from `first`. A step needs only the next step of the sweep before, so the
// band is cut into zones, two for each thread, through which groups of sweeps follow one another
// two zones apart. Each entry meets the same operations in the same order however it is cut.
template <class T>
void run_sweeps(const Chase<T>& chase, Index first, Index count) {
  const Index steps = ceil_div(chase.m.rows - 1 - first, Chase<T>::kWidth);
  const Index typical_steps = steps - count / Chase<T>::kWidth / 2;
  const Index team = max(min(available_threads(), typical_steps / (2 * tuning::kLeastZone)), 1);
  const Index zones = team > 1 ? 2 * team : 1;
  const Index group = min(max(typical_steps / zones, 1), tuning::kChasedTogether);
  const Index groups = ceil_div(count, group);
  Workspace workspace;
  auto* const pending = workspace.take<typename Chase<T>::Householder>(count);
  for (Index round = 0; round < 2 * groups + zones - 2; ++round) {
    checkpoint();
    parallel_for(team, int(team), [&](Index member) {
      const Index zone = 2 * member + round % 2, start = (round - zone) / 2 * group;
      if (zone >= zones || start < 0 || start >= count) return;
      const Index end = zone + 1 == zones ? steps + group : typical_steps * (zone + 1) / zones;
      for (Index lead = typical_steps * zone / zones; lead < end; ++lead) {
        for (Index s = start; s < min(start + min(group, lead + 1), count); ++s) {
          chase.step(first + s, lead - (s - start), pending[s]);
        }
      }
    });
  }
}

}  // namespace

template <class T>
void chase_bulges(const BandMatrix<T>& m, bool hermitian, Real<T>* d, Real<T>* e,
                  const ChasedReflectors<T>& q, const ChasedReflectors<T>& p) {
  const Chase<T> chase{m, hermitian, e, q, p};
  for (Index first = 0; first + 1 < m.rows; first += tuning::kSweepsPerCut) {
    run_sweeps(chase, first, min(tuning::kSweepsPerCut, m.rows - 1 - first));
  }
  for (Index i = 0; i < m.rows; ++i) d[i] = real(m(i, i));
}

#define LW_INSTANTIATE(T)                                                    \
  template void chase_bulges(const BandMatrix<T>&, bool, Real<T>*, Real<T>*, \
                             const ChasedReflectors<T>&, const ChasedReflectors<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
