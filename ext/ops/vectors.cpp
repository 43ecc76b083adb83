// Products of vectors, and the trace.
#include "core/tuning/reductions.hpp"
#include "kernels/zip.hpp"
#include "ops/ops.hpp"
#include "stack/batches.hpp"

namespace lanewise::ops {
namespace {

// x·y, rounded in the same way as y·x so that x × x is exactly zero.
template <class T>
LW_INLINE Vec<Base<T>> rounded_product(Chunk<T> x, Chunk<T> y) {
  using V = Vec<Base<T>>;
  if constexpr (kIsComplex<T>) {
    const Pairs<Base<T>> alike{fma(x.v, y.v, V(0))}, unlike{fma(x.v, y.swapped(), V(0))};
    const Truth<V> is_real = Chunk<T>::alternating(1, 0) == V(1);
    return select(is_real, alike.v - alike.swapped(), unlike.v + unlike.swapped());
  } else {
    return fma(x, y, V(0));
  }
}

// A batch of 3-vectors, one to a row. A register holds the same component of several.
template <class T>
struct Triples {
  using Register = native::Register<Base<T>>;

  View<T> rows;

  // Whether whole registers of vectors lie end to end.
  bool zips() const {
    return rows.col_stride == 1 && rows.row_stride == 3 && rows.rows % kChunk<T> == 0;
  }
  // Itself if registers can be filled from it, or else room that they can.
  Triples usable(Workspace& workspace) const {
    if (zips() || rows.row_stride == 1) return *this;
    return {column_major<T>(workspace, rows.rows, 3)};
  }
  LW_INLINE void load(Index v, auto extent, Register* x) const {
    if (rows.row_stride != 1) return load_unzipped<3>(rows.data + 3 * v, x);
    LW_UNROLL for (int k = 0; k < 3; ++k) x[k] =
        as_vec(lanewise::load(rows.at(v, k), extent)).part[0];
  }
  LW_INLINE void store(Index v, auto extent, Register* x) const {
    if (rows.row_stride != 1) return store_zipped<3>(rows.data + 3 * v, x);
    LW_UNROLL for (int k = 0; k < 3; ++k)
        lanewise::store(rows.at(v, k), Chunk<T>{Vec<Base<T>>::of(x[k])}, extent);
  }
};

template <class T>
void cross_products(const Place& place) {
  using V = Vec<Base<T>>;
  Workspace workspace;
  const auto given = [&](int operand) {
    const View<T> first = view_of<T>(place.call->operands[operand], place.data[operand]);
    return Triples<T>{{first.data, place.count, 3, place.step<T>(operand), first.row_stride}};
  };
  const auto input = [&](int operand) {
    const Triples<T> original = given(operand), x = original.usable(workspace);
    if (x.rows.data != original.rows.data) copy_on_this_thread<T>(original.rows, x.rows);
    return x;
  };
  const Triples<T> x = input(0), y = input(1), result = given(2), z = result.usable(workspace);
  for_chunks<T>(place.count, [&](Index v, auto extent) LW_INLINE_LAMBDA {
    typename Triples<T>::Register p[3], q[3], r[3];
    x.load(v, extent, p);
    y.load(v, extent, q);
    const auto term = [&](int i, int j) LW_INLINE_LAMBDA {
      return rounded_product<T>({V::of(p[i % 3])}, {V::of(q[j % 3])});
    };
    LW_UNROLL for (int k = 0; k < 3; ++k) r[k] = (term(k + 1, k + 2) - term(k + 2, k + 1)).part[0];
    z.store(v, extent, r);
  });
  if (z.rows.data != result.rows.data) copy_on_this_thread<T>(z.rows, result.rows);
}

// Z ← xyᵀ, where Z has contiguous rows. A sum of one term would lose the sign of a zero.
template <class T>
void outer_product(const View<T>& x, const View<T>& y, const View<T>& z) {
  Workspace workspace;
  T* const entries = workspace.take<T>(z.cols);
  copy<T>(y, as_column(entries, z.cols));
  for_columns(z.t(), [=](Index i, T* row) {
    const T weight = x(i, 0);
    for_chunks<T>(z.cols, [&](Index j, auto extent) LW_INLINE_LAMBDA {
      store(row + j, load(entries + j, extent) * weight, extent);
    });
  });
}

}  // namespace

void vecdot(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_batch<T, T>(call, 2, [](const Place& place, T* dots) {
      reduce(Term::kProduct, vectors_at<T>(place, 0), vectors_at<T>(place, 1), place.count, dots);
    });
  });
}

void sum(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_batch<T, T>(call, 1, [](const Place& place, T* sums) {
      reduce<T>(Term::kEntry, vectors_at<T>(place, 0), {}, place.count, sums);
    });
  });
}

void outer(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    const auto operand = [&](int k) { return view_of<T>(call.operands[k], call.operands[k].data); };
    const View<T> x = operand(0), y = operand(1), z = operand(2);
    if (z.cols >= kChunk<T> || z.rows <= z.cols) return outer_product(x, y, z);
    // Rows that would not fill a register are formed as columns.
    const Index height = tuning::kStagedBytes / (z.cols * Index(sizeof(T)));
    for (Index top = 0; top < z.rows; top += height) {
      Workspace workspace;
      const View<T> part = z.row_range(top, min(height, z.rows - top));
      const View<T> columns = column_major<T>(workspace, part.rows, part.cols);
      outer_product(y, x.row_range(top, part.rows), columns.t());
      copy_on_this_thread<T>(columns, part);
    }
  });
}

void cross(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_place(call, tuning::kCrossBytes / sizeof(T), 9 * sizeof(T) * tuning::kFlopsPerByte,
                   [](const Place& place) { cross_products<T>(place); });
  });
}

}  // namespace lanewise::ops
