#include "testing/image.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdint>

#include "hooks/kernel/system_call.hpp"

// Weak, for a worker that has an adapter.
extern "C" {
[[gnu::weak]] extern const refrace::Image::Function refrace_initialisers_begin[];
[[gnu::weak]] extern const refrace::Image::Function refrace_initialisers_end[];
[[gnu::weak]] extern const refrace::Image::Function refrace_finalisers_begin[];
[[gnu::weak]] extern const refrace::Image::Function refrace_finalisers_end[];
[[gnu::weak]] extern std::byte refrace_data_begin[];
[[gnu::weak]] extern std::byte refrace_data_end[];
[[gnu::weak]] extern std::byte refrace_bss_begin[];
[[gnu::weak]] extern std::byte refrace_bss_end[];
}

namespace refrace {

std::span<const Image::Function> Image::initialisers() {
  return {refrace_initialisers_begin, refrace_initialisers_end};
}

std::span<const Image::Function> Image::finalisers() {
  return {refrace_finalisers_begin, refrace_finalisers_end};
}

std::span<std::byte> Image::data() { return {refrace_data_begin, refrace_data_end}; }
std::span<std::byte> Image::zeroed_data() { return {refrace_bss_begin, refrace_bss_end}; }

Image::Image() : first_data_(data().begin(), data().end()) {}

void Image::restore() const {
  constexpr std::size_t kPage = 4096;
  // Of a large array, an execution mostly touches few pages.
  constexpr std::size_t kLarge = std::size_t{4} << 20;
  std::ranges::copy(first_data_, data().begin());
  std::span<std::byte> rest = zeroed_data();
  if (rest.size() > kLarge) {
    const std::size_t head = -reinterpret_cast<std::uintptr_t>(rest.data()) % kPage;
    const std::size_t whole = (rest.size() - head) / kPage * kPage;
    if (real_system_call(SYS_madvise, rest.data() + head, whole, MADV_DONTNEED) == 0) {
      std::ranges::fill(rest.first(head), std::byte{});
      rest = rest.subspan(head + whole);
    }
  }
  std::ranges::fill(rest, std::byte{});
}

}  // namespace refrace
