// This folder holds every size and threshold of the kernels that was chosen by measurement, with
// its reason. None makes a result depend on the thread count. The pool, the arena and the bindings
// see no vector type, and keep their few at the top of their own files.
//
// Here: threads and register blocking.
#pragma once

#include "core/chunk.hpp"

namespace lanewise::tuning {

// About 3 µs of arithmetic at peak speed: five hand-offs to a spinning worker.
inline constexpr double kFlopsPerThread = 4e5;
// A byte that is only moved takes about as long as this many operations.
inline constexpr double kFlopsPerByte = 3;

// How often serial loops look for Ctrl-C: rarely enough that reading the clock costs nothing, yet
// within a few milliseconds.
inline constexpr Index kSweepsPerCheckpoint = 64, kPivotsPerCheckpoint = 4,
                       kSlicesPerCheckpoint = 256, kTermsPerCheckpoint = 1 << 20,
                       kReflectedRowsPerCheckpoint = 1 << 14;

// Chunks that a vector kernel keeps in flight: eight cover the latency of two FMA pipes.
template <class E>
inline constexpr int kAccumulators = int(max(8 / kChunkRegisters<E>, 1));
// Columns that share each load of a vector.
template <class E>
inline constexpr int kColumnsAtOnce =
    int(max(min(native::kRegisters / (4 * kChunkRegisters<E>), 4), 1));

// The GEMM tile fills three quarters of the registers; a complex row takes two real rows.
template <class T>
inline constexpr int kTileRows = 6 / kParts<T>;
inline constexpr int kTileChunks = native::kRegisters / 8;
template <class T>
inline constexpr int kTileCols = kTileChunks * kChunk<T>;

// With no more right-hand sides than this, a tile's lanes would be mostly empty.
inline constexpr Index kNarrowSolve = 2;

// Registers in an element for the tiniest matrices, whose time goes on latency and loop overhead.
inline constexpr int kWideLanes = 2;

}  // namespace lanewise::tuning
