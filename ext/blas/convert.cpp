// Plain, branch-free loops. This file alone is left to the compiler to vectorise: vector extensions
// cannot change the width of a lane efficiently.
#include "blas/convert.hpp"

#include "core/tuning/products.hpp"

namespace lanewise {
namespace {

using std::bit_cast;

// Each format has the type that it is Stored in, and conversions to and from its sums.

struct Half {
  using Stored = std::uint16_t;
  static constexpr Word kRebias = (127 - 15) << 23, kInfinite = 0x7c00;

  static LW_INLINE float widen(Stored x) {
    const Word size = x & 0x7fff, normal = (size << 13) + (size >= kInfinite ? 2 : 1) * kRebias;
    const Word subnormal = bit_cast<Word>(float(int(size)) * 0x1p-24f);
    return bit_cast<float>((size < 0x400 ? subnormal : normal) | Word(x & 0x8000) << 16);
  }
  static LW_INLINE Stored narrow(float x) {
    const Word size = bit_cast<Word>(x) & 0x7fffffff;
    const Word normal = (size - kRebias + 0xfff + (size >> 13 & 1)) >> 13;
    // Beside ½, a float's last place is worth 2⁻²⁴, so the addition does the rounding.
    const Word subnormal = bit_cast<Word>(bit_cast<float>(size) + 0.5f) - bit_cast<Word>(0.5f);
    Word bits = size < bit_cast<Word>(0x1p-14f) ? subnormal : normal;
    bits = bits < kInfinite ? bits : kInfinite;
    bits = size > 0x7f800000 ? 0x7e00 : bits;
    return Stored(bits | (bit_cast<Word>(x) >> 16 & 0x8000));
  }
};

struct BrainFloat {
  using Stored = std::uint16_t;

  static LW_INLINE float widen(Stored x) { return bit_cast<float>(Word(x) << 16); }
  static LW_INLINE Stored narrow(float x) {
    const Word bits = bit_cast<Word>(x);
    return Stored((x == x ? bits + 0x7fff + (bits >> 16 & 1) : bits | 0x400000) >> 16);
  }
};

struct Boolean {
  using Stored = std::uint8_t;

  static LW_INLINE Word widen(Stored x) { return x != 0; }
  static LW_INLINE Stored narrow(Word x) { return x != 0; }
};

template <class S, class Sum = Word>
struct Cast {
  using Stored = S;

  static LW_INLINE Sum widen(Stored x) { return Sum(x); }
  static LW_INLINE Stored narrow(Sum x) { return Stored(x); }
};

LW_INLINE void with_half(Format format, auto body) {
  format == Format::kFloat16 ? body(Half()) : body(BrainFloat());
}

LW_INLINE void with_floating(Format format, auto body) {
  is_narrow(format) ? with_half(format, body) : body(Cast<float, float>());
}

// Any other format of two bytes is passed on as its bits.
LW_INLINE void with_narrow_integer(Format format, auto body) {
  if (format == Format::kBool) return body(Boolean());
  if (format == Format::kInt8) return body(Cast<std::int8_t>());
  if (format == Format::kUInt8) return body(Cast<std::uint8_t>());
  if (format == Format::kInt16) return body(Cast<std::int16_t>());
  body(Cast<std::uint16_t>());
}

LW_INLINE void with_integer(Format format, auto body) {
  is_narrow(format) ? with_narrow_integer(format, body) : body(Cast<Word>());
}

template <class F>
LW_INLINE View<typename F::Stored> typed(const Grid& a) {
  return {reinterpret_cast<typename F::Stored*>(a.data), a.rows, a.cols, a.row_stride,
          a.col_stride};
}

// body(j, j·stride) for each j < n. Contiguous entries go in blocks, the last of which overlaps the
// one before instead of leaving a scalar tail; so `body` must not read what it writes.
template <class F, Index Block = 64 / sizeof(typename F::Stored)>
LW_INLINE void for_entries(Index n, Index stride, auto body) {
  if (stride == 1 && n >= Block) {
    for (Index next = 0; next < n; next += Block) {
      const Index start = min(next, n - Block);
#pragma omp simd
      for (Index j = 0; j < Block; ++j) body(start + j, start + j);
    }
  } else if constexpr (Block > 16) {
    for_entries<F, 16>(n, stride, body);
  } else {
    // Kept scalar: gathering entries one by one into a register gains nothing.
#pragma omp simd safelen(1)
    for (Index j = 0; j < n; ++j) body(j, j * stride);
  }
}

// Turns two matrices into single rows, if strides allow it for both.
LW_INLINE void join_rows(auto& a, auto& b) {
  if (a.cols == 1) {
    a = a.t(), b = b.t();
  } else if (a.has_joined_rows() && b.has_joined_rows()) {
    a.cols = b.cols = a.rows * a.cols;
    a.rows = b.rows = 1;
  }
}

// Where an entry and the gap after it fill a Carrier, they are read as one. The last has no gap.
template <class Carrier, class F, class T>
LW_INLINE bool widen_with_gaps(Index n, const typename F::Stored* x, Index stride, T* y) {
  using Stored = typename F::Stored;
  static_assert(std::endian::native == std::endian::little);
  if constexpr (sizeof(Carrier) > sizeof(Stored)) {
    if (stride != sizeof(Carrier) / sizeof(Stored)) return false;
    typedef Carrier __attribute__((may_alias, aligned(1))) Loose;
    const Loose* const carriers = reinterpret_cast<const Loose*>(x);
    for_entries<F>(n - 1, 1, [=](Index j, Index) { y[j] = F::widen(Stored(carriers[j])); });
    y[n - 1] = F::widen(x[(n - 1) * stride]);
    return true;
  }
  return false;
}

template <class F, class T>
void widen_rows(F, const Grid& grid, View<T> to) {
  auto from = typed<F>(grid);
  if (to.has_joined_rows()) join_rows(from, to);
  for (Index i = 0; i < from.rows && from.cols > 0; ++i) {
    const auto* const x = from.at(i, 0);
    T* const y = to.at(i, 0);
    if constexpr (sizeof(*x) < sizeof(T)) {
      if (widen_with_gaps<std::uint16_t, F>(from.cols, x, from.col_stride, y) ||
          widen_with_gaps<std::uint32_t, F>(from.cols, x, from.col_stride, y))
        continue;
    }
    for_entries<F>(from.cols, from.col_stride, [=](Index j, Index at) { y[j] = F::widen(x[at]); });
  }
}

template <class F, class T>
void narrow_rows(F, View<T> from, const Grid& grid) {
  auto to = typed<F>(grid);
  if (from.has_joined_rows()) join_rows(from, to);
  for (Index i = 0; i < to.rows; ++i) {
    const T* const x = from.at(i, 0);
    auto* const y = to.at(i, 0);
    for_entries<F>(to.cols, to.col_stride, [=](Index j, Index at) { y[at] = F::narrow(x[j]); });
  }
}

// y ← y + Ax for contiguous rows. Each lane of a block sums its own terms.
template <class F, class T>
void add_dots(F, const Grid& grid, const T* x, T* y) {
  constexpr Index kBlock = tuning::kLeastFusedRun;
  const auto a = typed<F>(grid);
  const Index whole = round_down(a.cols, kBlock), last = a.cols - kBlock;
  for (Index i = 0; i < a.rows; ++i) {
    const auto* const row = a.at(i, 0);
    T sums[kBlock];
#pragma omp simd
    for (int j = 0; j < kBlock; ++j) {  // the last block, less what overlaps the one before
      const T term = F::widen(row[last + j]) * x[last + j];
      sums[j] = j >= int(whole - last) ? term : 0;
    }
    for (Index start = 0; start < whole; start += kBlock) {
#pragma omp simd
      for (Index j = 0; j < kBlock; ++j) sums[j] += F::widen(row[start + j]) * x[start + j];
    }
    Vec<T> total = Vec<T>::load(sums);
    for (Index j = kChunk<T>; j < kBlock; j += kChunk<T>) total += Vec<T>::load(sums + j);
    y[i] += sum_of_lanes(total);
  }
}

// The same for contiguous columns, a few at a time.
template <class F, class T>
void add_columns(F, const Grid& grid, const T* x, T* y) {
  const auto a = typed<F>(grid);
  for_groups<4>(a.cols, [&](Index j, auto size) LW_INLINE_LAMBDA {
    const auto* const first = a.at(0, j);
#pragma omp simd
    for (Index i = 0; i < a.rows; ++i) {
      T sum = y[i];
      LW_UNROLL for (int c = 0; c < size.value; ++c) {
        sum += F::widen(first[c * a.col_stride + i]) * x[j + c];
      }
      y[i] = sum;
    }
  });
}

// Memory runs along the depth, so a column of words is just a column of entries.
template <class Entry, class F>
void pack_columns(F, const Grid& grid, Entry flip, View<Word> to) {
  typedef Entry __attribute__((may_alias)) PartOfWord;
  const auto from = typed<F>(grid);
  const Index words = ceil_div(from.rows * sizeof(Entry), sizeof(Word));
  for (Index j = 0; j < from.cols; ++j) {
    const auto* const x = from.at(0, j);
    auto* const y = reinterpret_cast<PartOfWord*>(to.at(0, j));
    for (Index i = 1; i <= Index(sizeof(Word) / sizeof(Entry)); ++i) {
      y[words * (sizeof(Word) / sizeof(Entry)) - i] = flip;
    }
    for_entries<F>(from.rows, from.row_stride,
                   [=](Index i, Index at) { y[i] = Entry(F::widen(x[at])) ^ flip; });
  }
}

// Memory runs across the depth, so neighbouring rows are interleaved, half a word at a time.
template <class Entry, class F>
void pack_rows(F, const Grid& grid, Word flip, View<Word> to) {
  typedef std::uint16_t __attribute__((may_alias)) HalfWord;
  constexpr int kGroup = sizeof(Word) / sizeof(Entry);
  const auto from = typed<F>(grid);
  for (Index i = 0; i < from.rows; i += kGroup) {
    const Index present = min(kGroup, from.rows - i);
    const Word kept = ~Word(0) >> (kGroup - present) * 8 * sizeof(Entry);
    const typename F::Stored* x[kGroup];
    LW_UNROLL for (int g = 0; g < kGroup; ++g) x[g] = from.at(i + min(g, present - 1), 0);
    auto* const y = reinterpret_cast<HalfWord*>(to.at(i / kGroup, 0));
    for_entries<F>(from.cols, from.col_stride, [=](Index j, Index at) {
      LW_UNROLL for (int h = 0; h < 2; ++h) {
        std::uint16_t half = Entry(F::widen(x[h * kGroup / 2][at]));
        if constexpr (kGroup == 4) half |= Entry(F::widen(x[2 * h + 1][at])) << 8;
        y[2 * j + h] = (half & std::uint16_t(kept >> 16 * h)) ^ std::uint16_t(flip);
      }
    });
  }
}

template <class Entry, class F>
void pack_words_of(F format, const Grid& from, Word flip, const View<Word>& to) {
  if (to.row_stride == 1) return pack_columns(format, from, Entry(flip), to);
  pack_rows<Entry>(format, from, flip, to);
}

}  // namespace

void widen(const Grid& from, const View<float>& to) {
  with_floating(from.format, [&](auto format) { widen_rows(format, from, to); });
}

void widen(const Grid& from, const View<Word>& to) {
  with_integer(from.format, [&](auto format) { widen_rows(format, from, to); });
}

void narrow(const View<float>& from, const Grid& to) {
  with_floating(to.format, [&](auto format) { narrow_rows(format, from, to); });
}

void narrow(const View<Word>& from, const Grid& to) {
  with_integer(to.format, [&](auto format) { narrow_rows(format, from, to); });
}

void add_product(const Grid& a, const float* x, float* y) {
  with_half(a.format, [&](auto format) {
    a.col_stride == 1 ? add_dots(format, a, x, y) : add_columns(format, a, x, y);
  });
}

void add_product(const Grid& a, const Word* x, Word* y) {
  with_narrow_integer(a.format, [&](auto format) {
    a.col_stride == 1 ? add_dots(format, a, x, y) : add_columns(format, a, x, y);
  });
}

void requantise(const View<Word>& from, const Requantisation& how, const Grid& grid) {
  constexpr double kRounder = 0x1.8p52;  // a double this large has no fraction
  const View<std::uint8_t> to = typed<Cast<std::uint8_t>>(grid);
  const int zero_point = how.zero_point;
  const double lowest = (is_unsigned(grid.format) ? 0 : -128) - zero_point, slope = how.slope;
  for (Index i = 0; i < to.rows; ++i) {
    const Word* const x = from.at(i, 0);
    const double* const scales = how.scale.at(i, 0);
    std::uint8_t* const y = to.at(i, 0);
    const auto convert_row = [&](auto scale) {
      for_entries<Cast<std::uint8_t>>(to.cols, to.col_stride, [=](Index j, Index at) {
        const double sum = std::int32_t(x[j]), scaled = sum * (sum < 0 ? slope : 1) * scale(j);
        const double clipped = min(max(scaled, lowest), lowest + 255);
        y[at] = std::uint8_t(int(clipped + kRounder - kRounder) + zero_point);
      });
    };
    if (how.scale.col_stride == 0) {
      convert_row([scale = *scales](Index) { return scale; });
    } else {
      convert_row([=](Index j) { return scales[j]; });
    }
  }
}

void pack_words(const Grid& from, int group, Word flip, const View<Word>& to) {
  with_narrow_integer(from.format, [&]<class F>(F format) {
    if constexpr (sizeof(typename F::Stored) == 1) {
      if (group == 4) return pack_words_of<std::uint8_t>(format, from, flip, to);
    }
    pack_words_of<std::uint16_t>(format, from, flip, to);
  });
}

bool has_tiny_entries(const Grid& grid) {
  auto a = typed<BrainFloat>(grid.is_column_major() ? grid.t() : grid);
  if (a.col_stride == 1 && a.row_stride == a.cols) a = {a.data, 1, a.rows * a.cols, 0, 1};
  std::uint16_t least = 0xffff;  // of the magnitudes less one, which sends zero to the top
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j) {
      const std::uint16_t below = (a(i, j) & 0x7fff) - 1;
      least = below < least ? below : least;
    }
  }
  return least < BrainFloat::narrow(0x1p-56f) - 1;
}

}  // namespace lanewise
