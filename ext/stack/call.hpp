// The plain description of one operation on a stack of matrices. This is all that the bindings and
// the kernels know of each other.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/base.hpp"

namespace lanewise {

enum class DType { kFloat32, kFloat64, kComplex64, kComplex128 };

inline constexpr int kMaxAxes = 64, kMaxOperands = 7;

// The first matrix of a stack. A vector is one column, and a number is 1 × 1.
struct Operand {
  char* data;
  Index rows, cols;
  Index row_stride, col_stride;  // in the operand's own elements
};

// One axis of the stack.
struct Axis {
  Index length;
  Index index_stride;           // its step in the row-major numbering of the stack
  Index strides[kMaxOperands];  // in bytes, for each operand; 0 where it is broadcast
};

// Why a matrix has no result. lanewise.linalg._failures has the same list.
enum class Cause : std::uint8_t {
  kSingular = 1,
  kNearlySingular,
  kNotPositiveDefinite,
  kNotFinite,
  kNoConvergence,
  kPivotGrowth,  // not final: the matrix is redone by QR
  kUnbalanced,   // not final: its rows and columns are scaled first
};

class Failures {
 public:
  // Records a cause for one of `count` matrices; the first cause stands.
  void add(Index index, Index count, Cause cause) {
    const std::lock_guard lock(mutex_);
    if (causes_.empty()) causes_.resize(count);
    if (causes_[index] == Cause()) causes_[index] = cause;
  }

  // One for each matrix, with 0 for success; or empty, if all succeeded.
  const std::vector<Cause>& causes() const { return causes_; }

 private:
  std::mutex mutex_;
  std::vector<Cause> causes_;
};

struct Call {
  DType dtype;
  int variant;  // the operation's own choice, such as upper or lower
  Failures* failures;
  Index count;        // matrices in the stack; never 0
  Index whole_stack;  // in a second look, the size of the stack that they were picked from; else 0
  int operand_count, axis_count;
  Operand operands[kMaxOperands];  // inputs, then outputs, which but for a product's are row-major
  Axis axes[kMaxAxes];             // none of length 1, and neighbours merged where strides allow

  bool has(int operand) const { return operand < operand_count; }
};

}  // namespace lanewise
