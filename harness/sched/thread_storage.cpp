#include "sched/thread_storage.hpp"

#include <link.h>

#include <algorithm>
#include <string_view>

// See sched/after_tsan.c.
extern "C" [[gnu::weak]] std::byte* refrace_thread_locals_after_tsan(bool initialised);

namespace refrace {

ThreadStorage::ThreadStorage() {
  const auto look = [](dl_phdr_info* module, std::size_t, void* argument) {
    auto& self = *static_cast<ThreadStorage*>(argument);
    const std::string_view path = module->dlpi_name;
    auto* const begin = static_cast<std::byte*>(module->dlpi_tls_data);
    if (begin == nullptr || path.find("/libc.so") != std::string_view::npos) return 0;
    const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
    const auto& segment = *std::ranges::find(segments, PT_TLS, &ElfW(Phdr)::p_type);
    if (path.empty() && &refrace_thread_locals_after_tsan != nullptr) {
      self.add(refrace_thread_locals_after_tsan(true), begin + segment.p_filesz);
      self.add(refrace_thread_locals_after_tsan(false), begin + segment.p_memsz);
    } else {
      self.add(begin, begin + segment.p_memsz);
    }
    return 0;
  };
  dl_iterate_phdr(look, this);
}

void ThreadStorage::add(std::byte* begin, std::byte* end) {
  blocks_.push_back({begin, {begin, end}});
}

void ThreadStorage::restore() const {
  for (const Block& block : blocks_) std::ranges::copy(block.bytes, block.begin);
}

}  // namespace refrace
