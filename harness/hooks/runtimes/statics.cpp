#include "hooks/runtimes/statics.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "sched/this_thread.hpp"

namespace refrace {
namespace {

struct Stretch {
  std::uintptr_t begin;
  std::size_t size;
};

int add_segments(dl_phdr_info* module, std::size_t, void* stretches) {
  const std::string_view path = module->dlpi_name;
  if (path.find("/libstdc++.") == std::string_view::npos &&
      path.find("/libc++.") == std::string_view::npos) {
    return 0;
  }
  for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    static_cast<std::vector<Stretch>*>(stretches)->push_back(
        {module->dlpi_addr + segment.p_vaddr, segment.p_memsz});
  }
  return 0;
}

// The executable has them if the library is static, or the linker has copied them.
void add_streams(std::vector<Stretch>& stretches) {
  for (const std::string stream :
       {"3cin", "4cout", "4cerr", "4clog", "4wcin", "5wcout", "5wcerr", "5wclog"}) {
    for (const std::string& name : {"_ZSt" + stream, "_ZNSt3__1" + stream + "E"}) {
      const void* object = dlsym(RTLD_DEFAULT, name.c_str());
      Dl_info module{};
      void* symbol = nullptr;
      if (object == nullptr || dladdr1(object, &module, &symbol, RTLD_DL_SYMENT) == 0 ||
          symbol == nullptr)
        continue;
      stretches.push_back(
          {reinterpret_cast<std::uintptr_t>(object), static_cast<ElfW(Sym)*>(symbol)->st_size});
    }
  }
  dlerror();
}

}  // namespace

bool is_in_cxx_librarys_statics(const volatile void* address) {
  static const auto* const stretches = [] {
    const Unscheduled unscheduled;
    auto* all = new std::vector<Stretch>;
    dl_iterate_phdr(add_segments, all);
    add_streams(*all);
    return all;
  }();
  return std::ranges::any_of(*stretches, [&](const Stretch& stretch) {
    return reinterpret_cast<std::uintptr_t>(address) - stretch.begin < stretch.size;
  });
}

}  // namespace refrace
