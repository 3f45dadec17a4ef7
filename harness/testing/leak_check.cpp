#include "testing/leak_check.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <string_view>

#include "memory/sanitizer.hpp"
#include "sched/switcher.hpp"

namespace refrace {
namespace {

std::span<const std::byte> bytes_at(std::uintptr_t begin, std::size_t size) {
  return {reinterpret_cast<const std::byte*>(begin), size};
}

// It keeps its pointers in memory of its own. Frame 0 is the sanitizer's malloc.
bool was_allocated_by_loader(std::uintptr_t block) {
  const CallStack stack = sanitizer::allocation_stack(reinterpret_cast<const void*>(block));
  Dl_info module{};
  return stack.depth > 1 && dladdr(stack.return_addresses[1], &module) != 0 &&
         reinterpret_cast<std::uintptr_t>(module.dli_fbase) == getauxval(AT_BASE);
}

}  // namespace

void LeakCheck::allocated(const volatile void* block, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(block);
  live_[begin] = {begin, size, births_++};
}

void LeakCheck::freed(const volatile void* block) {
  live_.erase(reinterpret_cast<std::uintptr_t>(block));
}

void LeakCheck::begin() {
  sorted_.clear();
  unmarked_ = 0;
  for (const auto& [begin, block] : live_) {
    sorted_.push_back(block);
    unmarked_ += block.birth >= first_birth_ ? 1 : 0;
  }
  if (unmarked_ == 0) return;
  std::ranges::sort(sorted_, {}, &Block::begin);
  marked_.assign(sorted_.size(), false);
  mark_from_libraries();
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    if (!marked_[i] && sorted_[i].birth >= first_birth_) live_.erase(sorted_[i].begin);
  }
}

void LeakCheck::mark_from_libraries() {
  struct Walk {
    LeakCheck& self;
    // glibc's thread-locals and its record of a thread, from the thread's handle.
    std::ptrdiff_t first = 0;
  } walk{*this};
  constexpr std::ptrdiff_t kThreadRecord = 2304;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* argument) {
        auto& [self, first] = *static_cast<Walk*>(argument);
        const std::string_view path = module->dlpi_name;
        if (path.find("/libc.so") != std::string_view::npos) {
          first = reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data) - pthread_self();
        }
        for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (path.empty() || segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
          self.mark_from(bytes_at(module->dlpi_addr + segment.p_vaddr, segment.p_memsz));
        }
        return 0;
      },
      &walk);
  constexpr std::size_t kOwnThreadLocals = 256;
  for (const Identity& thread : pool_switcher().identities().subspan(kFirstPooled)) {
    if (thread.handle == 0) break;
    mark_from(bytes_at(thread.handle, kThreadRecord));
    mark_from(bytes_at(thread.handle + walk.first, kOwnThreadLocals));
  }
}

void LeakCheck::mark_from(std::span<const std::byte> memory) {
  constexpr std::uintptr_t kAddressBits = (std::uintptr_t{1} << 48) - 1;
  if (unmarked_ == 0) return;
  const std::uintptr_t lowest = sorted_.front().begin;
  const std::uintptr_t extent = sorted_.back().begin + sorted_.back().size - lowest;
  for (std::vector pending = {memory}; !pending.empty();) {
    const auto begin = reinterpret_cast<std::uintptr_t>(pending.back().data());
    const std::uintptr_t end = begin + pending.back().size();
    pending.pop_back();
    for (std::uintptr_t word = (begin + 7) & ~std::uintptr_t{7}; word + 8 <= end; word += 8) {
      const std::uintptr_t address = *reinterpret_cast<const std::uintptr_t*>(word) & kAddressBits;
      if (address - lowest > extent) continue;
      const auto block = std::prev(std::ranges::upper_bound(sorted_, address, {}, &Block::begin));
      auto marked = marked_[block - sorted_.begin()];
      if (marked || address - block->begin > block->size) continue;
      marked = true;
      unmarked_ -= block->birth >= first_birth_ ? 1 : 0;
      pending.push_back(bytes_at(block->begin, block->size));
    }
  }
}

const void* LeakCheck::finish() {
  for (std::size_t i = 0; unmarked_ != 0 && i < sorted_.size(); ++i) {
    if (marked_[i] || !was_allocated_by_loader(sorted_[i].begin)) continue;
    mark_from(std::as_bytes(std::span(&sorted_[i].begin, 1)));
  }
  const Block* oldest = nullptr;
  for (std::size_t i = 0; unmarked_ != 0 && i < sorted_.size(); ++i) {
    const Block& block = sorted_[i];
    if (marked_[i] || block.birth < first_birth_) continue;
    if (oldest == nullptr || block.birth < oldest->birth) oldest = &block;
  }
  first_birth_ = births_;
  return oldest != nullptr ? reinterpret_cast<const void*>(oldest->begin) : nullptr;
}

}  // namespace refrace
