#include "testing/leak_check.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <sstream>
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

void LeakCheck::mapped(const void* begin, std::size_t size) {
  mappings_.emplace_back(static_cast<const std::byte*>(begin), size);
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
    std::uintptr_t first = 0;
  } walk{*this};
  constexpr std::size_t kThreadRecord = 2304;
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

// Of those that are still there, the pages that can be read and have been touched.
void LeakCheck::mark_from_mappings() {
  constexpr std::uintptr_t kPage = 4096;
  if (mappings_.empty()) return;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t first = 0;
    std::uintptr_t last = 0;
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> first >> dash >> last >> access;
    for (const std::span<const std::byte> mapping : mappings_) {
      const auto begin = std::max(first, reinterpret_cast<std::uintptr_t>(mapping.data()));
      const auto end =
          std::min(last, reinterpret_cast<std::uintptr_t>(mapping.data()) + mapping.size());
      if (begin >= end || !access.starts_with('r')) continue;
      std::vector<unsigned char> resident((end - begin + kPage - 1) / kPage);
      mincore(reinterpret_cast<void*>(begin), end - begin, resident.data());
      for (std::size_t page = 0; page < resident.size(); ++page) {
        if ((resident[page] & 1) != 0) mark_from(bytes_at(begin + page * kPage, kPage));
      }
    }
  }
}

inline void LeakCheck::mark(std::uintptr_t address,
                            std::vector<std::span<const std::byte>>& pending) {
  const Block& highest = sorted_.back();
  if (address >= sorted_.front().begin && address <= highest.begin + highest.size) {
    const auto block = std::prev(std::ranges::upper_bound(sorted_, address, {}, &Block::begin));
    if (address - block->begin <= block->size) {
      auto marked = marked_[block - sorted_.begin()];
      if (marked) return;
      marked = true;
      unmarked_ -= block->birth >= first_birth_ ? 1 : 0;
      pending.push_back(bytes_at(block->begin, block->size));
      return;
    }
  }
  if (!others_met_) return;
  const void* other = __sanitizer_get_allocated_begin(reinterpret_cast<const void*>(address));
  if (other != nullptr && __sanitizer_get_ownership(other) != 0 &&
      others_met_->insert(other).second) {
    pending.emplace_back(static_cast<const std::byte*>(other),
                         __sanitizer_get_allocated_size(other));
  }
}

void LeakCheck::mark_from(std::span<const std::byte> memory) {
  constexpr std::uintptr_t kAddressBits = (std::uintptr_t{1} << 48) - 1;
  for (std::vector pending = {memory}; !pending.empty() && unmarked_ != 0;) {
    const auto begin = reinterpret_cast<std::uintptr_t>(pending.back().data());
    const std::uintptr_t end = begin + pending.back().size();
    pending.pop_back();
    for (std::uintptr_t word = (begin + 7) & ~std::uintptr_t{7}; word + 8 <= end; word += 8) {
      const std::uintptr_t address = *reinterpret_cast<const std::uintptr_t*>(word) & kAddressBits;
      if (address != 0) mark(address, pending);
    }
  }
}

const void* LeakCheck::finish() {
  if (unmarked_ != 0) {
    others_met_.emplace();
    mark_from_libraries();
    mark_from_mappings();
    for (std::size_t i = 0; i < sorted_.size(); ++i) {
      if (marked_[i]) mark_from(bytes_at(sorted_[i].begin, sorted_[i].size));
    }
    others_met_.reset();
  }
  mappings_.clear();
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
