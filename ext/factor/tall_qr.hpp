// A = QR for a tall matrix, in one pass over memory: blocks of rows are factored in cache, each on
// its own thread, and their triangles are stacked and factored in turn (TSQR).
#pragma once

#include "core/view.hpp"

namespace lanewise {

// Whether this beats the ordinary QR.
template <class T>
bool is_tall(Index rows, Index cols);

template <class T>
class TallQr {
 public:
  // read(top, block) fills `block` with rows top … of A.
  using Reader = FunctionRef<void(Index, const View<T>&)>;

  // Factors scale·A. Reflectors go to `storage`, which has A's shape and any strides; if its data
  // is null, only R is kept. All else lives in the workspace.
  TallQr(Workspace& workspace, Reader read, const View<T>& storage);
  TallQr(Workspace& workspace, const Input<T>& a, const View<T>& storage);

  View<T> r;          // n × n, with contiguous columns, a real diagonal and zeros below it
  Real<T> scale = 1;  // a power of two: 1 unless A is near the ends of the range
  Real<T> largest;    // the largest magnitude in scale·A; R is worthless unless this is finite

  // out ← QX, for the n leading columns of Q and an X of at most n columns. `out` may be the
  // storage itself. This uses Q up.
  void multiply(const Input<T>& x, const View<T>& out) const;

 private:
  TallQr(Workspace& workspace, const View<T>& storage);
  void factor(Reader read);
  Index top(Index block) const;
  View<T> triangular_factor(Index block) const;

  View<T> storage_;
  Index blocks_;
  View<T> triangles_;  // each block's R, stacked
  View<T> factors_;    // each block's T, side by side
  Real<T>* sizes_;     // each block's largest magnitude
  TallQr* stacked_ = nullptr;
};

}  // namespace lanewise
