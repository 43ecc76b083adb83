#include "factor/tall_qr.hpp"

#include <new>

#include "blas/product.hpp"
#include "core/tuning/factor.hpp"
#include "factor/block_reflector.hpp"
#include "kernels/matrix.hpp"
#include "kernels/range.hpp"

namespace lanewise {

template <class T>
bool is_tall(Index rows, Index cols) {
  return rows * cols > tuning::kUnblockedQr<T> && rows >= tuning::tall_aspect(cols) * cols;
}

// Lays out this level and those above it.
template <class T>
TallQr<T>::TallQr(Workspace& workspace, const View<T>& storage)
    : storage_(storage), blocks_(tuning::row_blocks<T>(storage.rows, storage.cols)) {
  const Index n = storage.cols;
  triangles_ = r = column_major<T>(workspace, blocks_ * n, n);
  factors_ = column_major<T>(workspace, n, storage.data ? blocks_ * n : 0);
  sizes_ = workspace.take<Real<T>>(blocks_);
  if (blocks_ == 1) return;
  View<T> stacked_storage = triangles_;
  if (!storage.data) stacked_storage.data = nullptr;
  stacked_ = new (workspace.take<TallQr>(1)) TallQr(workspace, stacked_storage);
  r = stacked_->r;
}

template <class T>
TallQr<T>::TallQr(Workspace& workspace, Reader read, const View<T>& storage)
    : TallQr(workspace, storage) {
  // A scan beforehand would cost every matrix a pass over memory, so an extreme one is done twice.
  factor(read);
  if (!is_extreme(largest)) return;
  // A huge one goes down only as far as its column norms need, lest small columns underflow.
  const Real<T> headroom = unit_scale(kLeastHeadroom<T> * sqrt(Real<T>(storage.rows)));
  const Real<T> top = unit_scale(largest) / kSmallestNormal<T>;
  scale = largest > 1 ? min(top * headroom, Real<T>(1)) : kRangeMargin<T>;
  if (scale == 1) return;
  factor(read);
}

template <class T>
TallQr<T>::TallQr(Workspace& workspace, const Input<T>& a, const View<T>& storage)
    : TallQr(
          workspace,
          [&](Index top, const View<T>& block) { copy<T>(a.row_range(top, block.rows), block); },
          storage) {}

template <class T>
Index TallQr<T>::top(Index block) const {
  const Index row = storage_.rows / blocks_ * block + storage_.rows % blocks_ * block / blocks_;
  return block == blocks_ ? row : round_down(row, kChunk<T>);
}

template <class T>
View<T> TallQr<T>::triangular_factor(Index block) const {
  return factors_.col_range(block * storage_.cols, storage_.cols);
}

template <class T>
void TallQr<T>::factor(Reader read) {
  const Index n = storage_.cols;
  const bool keeps_q = storage_.data != nullptr;
  parallel_for(blocks_, team_for(kFlops<T> * storage_.rows * n * (n + tuning::kTallCopyTerms)),
               [&](Index b) {
                 Workspace own;
                 const View<T> v = column_major<T>(own, top(b + 1) - top(b), n);
                 const View<T> t = keeps_q ? triangular_factor(b) : column_major<T>(own, n, n);
                 const View<T> triangle = column_major<T>(own, n, n);
                 read(top(b), v);
                 if (scale != 1) lanewise::scale(scale, v);
                 sizes_[b] = largest_magnitude(v);
                 factor_panel(v, triangle, t, keeps_q);
                 copy<T>(triangle, triangles_.row_range(b * n, n));
                 if (keeps_q) copy<T>(v, storage_.row_range(top(b), v.rows));
               });
  largest = largest_magnitude(blocks_, sizes_);
  if (!stacked_) return;
  stacked_->factor([&](Index top, const View<T>& block) {
    copy<T>(triangles_.row_range(top, block.rows), block);
  });
}

// Each block's share Y of the level above becomes (I − VTVᴴ)[Y; 0] = [Y; 0] − V·(T·V₁ᴴY).
template <class T>
void TallQr<T>::multiply(const Input<T>& x, const View<T>& out) const {
  const Index n = storage_.cols, k = x.cols;
  if (stacked_) stacked_->multiply(x, triangles_.col_range(0, k));
  parallel_for(
      blocks_, team_for(kFlops<T> * storage_.rows * n * (k + tuning::kTallCopyTerms)),
      [&](Index b) {
        Workspace own;
        const Input<T> y = stacked_ ? triangles_.block(b * n, 0, n, k) : x;
        const View<T> products = row_major<T>(own, n, k), weights = row_major<T>(own, n, k);
        gemm<T>(1, adjoint(storage_.row_range(top(b), n)), y, 0, products);
        gemm<T>(1, triangular_factor(b), products, 0, weights);

        const Index first = top(b), end = top(b + 1);
        const Index height = even_part(end - first, tuning::multiplied_rows<T>(n), kChunk<T>);
        const View<T> room = storage_.has_contiguous_rows()
                                 ? View<T>{own.take<T>(height, n), height, n, n, 1}
                                 : column_major<T>(own, height, n);
        for (Index i = first; i < end; i += height) {
          const View<T> v = room.row_range(0, min(height, end - i));
          copy<T>(storage_.row_range(i, v.rows), v);
          lanewise::multiply<T>(-1, v, weights, 0, out.row_range(i, v.rows));
        }
        for (Index i = 0; i < n; ++i) {
          for (Index j = 0; j < k; ++j) out(first + i, j) += y(i, j);
        }
      });
}

#define LW_INSTANTIATE(T)                 \
  template bool is_tall<T>(Index, Index); \
  template class TallQr<T>;
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
