// malloc hands freed megabytes back to the system, and faulting them in again 4 KiB at a time takes
// longer than most of our kernels. So large results come from a NumPy allocator that aligns them,
// asks for huge pages, and keeps the last few that were freed. The GIL guards it.
#include "python/result_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/base.hpp"

namespace lanewise::python {
namespace {

constexpr double kLeastEntries = 1 << 14;
constexpr size_t kMostKeptBytes = 32 << 20;
constexpr int kMostKept = 6;

struct alignas(64) Header {
  size_t capacity;
};

Header* kept[kMostKept];  // oldest first
int kept_count = 0;
size_t kept_bytes = 0;

Header* take_kept(int i) {
  Header* const block = kept[i];
  std::copy(kept + i + 1, kept + kept_count--, kept + i);
  kept_bytes -= block->capacity;
  return block;
}

void* allocate(void*, size_t bytes) {
  for (int i = kept_count - 1; i >= 0; --i) {
    if (kept[i]->capacity >= bytes && kept[i]->capacity - bytes <= bytes / 8)
      return take_kept(i) + 1;
  }
  void* memory;
  const size_t total = bytes + sizeof(Header);
  if (total < bytes || posix_memalign(&memory, Index(bytes) >= kHugePage ? kHugePage : 64, total))
    return nullptr;
#ifdef MADV_HUGEPAGE
  if (Index(bytes) >= kHugePage) madvise(memory, total, MADV_HUGEPAGE);
#endif
  return new (memory) Header{bytes} + 1;
}

void release(void*, void* data, size_t) {
  if (!data) return;
  Header* const block = static_cast<Header*>(data) - 1;
  if (block->capacity > kMostKeptBytes) return std::free(block);
  while (kept_count == kMostKept || kept_bytes + block->capacity > kMostKeptBytes)
    std::free(take_kept(0));
  kept[kept_count++] = block;
  kept_bytes += block->capacity;
}

void* allocate_zeros(void*, size_t count, size_t size) {
  void* const data = __builtin_mul_overflow(count, size, &size) ? nullptr : allocate(nullptr, size);
  return data ? std::memset(data, 0, size) : nullptr;
}

void* reallocate(void*, void* old, size_t bytes) {
  void* const data = allocate(nullptr, bytes);
  if (!data || !old) return data;
  std::memcpy(data, old, std::min(bytes, (static_cast<Header*>(old) - 1)->capacity));
  release(nullptr, old, 0);
  return data;
}

PyDataMem_Handler handler = {
    "lanewise", 1, {nullptr, allocate, allocate_zeros, reallocate, release}};

}  // namespace

PyObject* new_result(int axes, const npy_intp* shape, int type) {
  double entries = 1;
  for (int i = 0; i < axes; ++i) entries *= shape[i];
  if (entries < kLeastEntries) return PyArray_SimpleNew(axes, shape, type);

  static const py::handle ours = owned(PyCapsule_New(&handler, "mem_handler", nullptr)).release();
  const py::object previous = owned(PyDataMem_SetHandler(ours.ptr()));
  PyObject* const array = PyArray_SimpleNew(axes, shape, type);
  const py::error_scope keep_any_error;
  owned(PyDataMem_SetHandler(previous.ptr()));
  return array;
}

}  // namespace lanewise::python
