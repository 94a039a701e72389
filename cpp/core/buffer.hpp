// A fixed-size array for bulk numbers: aligned to cache lines, and not zeroed unless asked.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace ugm {

// Asks for huge pages, as NumPy does: first touching small ones costs more than filling them.
inline void advise_huge([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHuge = 2 << 20;
  if (bytes >= 2 * kHuge && std::align(kHuge, kHuge, block, bytes))
    madvise(block, bytes / kHuge * kHuge, MADV_HUGEPAGE);
#endif
}

template <class T>
class Buffer {
 public:
  Buffer() = default;
  // Aligned by hand, because the aligned operator new bypasses the allocator's per-thread caches.
  explicit Buffer(std::size_t size) : block_(new T[size + kLine / sizeof(T)]), size_(size) {
    const std::size_t past = reinterpret_cast<std::uintptr_t>(block_.get()) % kLine;
    data_ = block_.get() + (kLine - past) % kLine / sizeof(T);
    advise_huge(data_, size * sizeof(T));
  }
  Buffer(std::size_t size, T value) : Buffer(size) { std::fill_n(data_, size, value); }
  Buffer(const Buffer& other) : Buffer(other.size_) { std::copy_n(other.data_, size_, data_); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }

  // Room for `size` numbers; the contents are lost if it has to grow.
  T* at_least(std::size_t size) {
    if (size > size_) *this = Buffer(size);
    return data_;
  }

  std::size_t size() const { return size_; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](std::size_t k) { return data_[k]; }
  const T& operator[](std::size_t k) const { return data_[k]; }

 private:
  static constexpr std::size_t kLine = 64;

  void swap(Buffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  std::unique_ptr<T[]> block_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ugm
