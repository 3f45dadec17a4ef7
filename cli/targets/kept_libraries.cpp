#include "cli/targets/kept_libraries.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "cli/targets/build_cache.hpp"
#include "program/runtime_libraries.hpp"

namespace refrace {
namespace {

constexpr const char* kLibraryPath = "LD_LIBRARY_PATH";

// ET_NONE for what is not ELF.
int elf_type_of(const fs::path& file) {
  Elf64_Ehdr header{};
  const std::string start = read_file(file, sizeof header);
  if (start.starts_with(ELFMAG)) std::memcpy(&header, start.data(), start.size());
  return header.e_type;
}

bool may_be_rebuilt(const fs::path& file) {
  const fs::path real = fs::weakly_canonical(file);
  const auto is_in = [&](const fs::path& folder) {
    return real.native().starts_with(folder.native());
  };
  return !is_in("/lib/") && !is_in("/lib64/") && !is_in("/usr/lib/") && !is_in("/usr/lib64/") &&
         !is_in(installation() / "lib/refrace/") && !is_runtime_library(file.native()) &&
         !is_output_of_a_step(file);
}

// An entry of the cache that has only a link to `path`.
fs::path entry_with_link(const fs::path& path, const fs::path& name) {
  const fs::path entry = cache_entry({"link", path, name});
  use_entry(entry);
  if (symlink(path.c_str(), (entry / name).c_str()) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), entry);
  }
  return entry;
}

// To the loader, a colon ends a folder and a dollar starts a variable.
Arguments run_path(const fs::path& folder) {
  fs::path path = folder;
  if (folder.native().find_first_of(":$") != std::string::npos) {
    path = "$ORIGIN/../.." / entry_with_link(folder, "folder").filename() / "folder";
  }
  return {"-Xlinker", "-rpath", "-Xlinker", path};
}

// One that loads others, or has its debugging information apart, looks for them from where it is.
bool works_elsewhere(const fs::path& library) {
  using namespace std::string_view_literals;
  const std::string bytes = read_file(library, SIZE_MAX);
  return std::ranges::none_of(std::array{"dlopen\0"sv, "dladdr\0"sv, ".gnu_debuglink\0"sv},
                              [&](auto name) { return bytes.find(name) != std::string::npos; });
}

// What the loader says of a program, in place of running it.
Finished ask_loader(const fs::path& program, const Variables& environment) {
  return run_process({{program},
                      {{"LD_TRACE_LOADED_OBJECTS", "1"},
                       {"LD_DEBUG", "libs"},
                       {kLibraryPath, library_path_in(environment)}}});
}

// With the libraries of libraries. The lines are "\tNAME => PATH (ADDRESS)", and a path may have a
// line break.
std::map<std::string, fs::path> libraries_in(const std::string& list) {
  constexpr std::string_view kArrow = " => ";
  std::map<std::string, fs::path> libraries;
  for (std::size_t start = 0, end = 0; (end = list.find(" (0x", start)) != std::string::npos;) {
    const std::string line = list.substr(start + 1, end - start - 1);
    if (const std::size_t arrow = line.find(kArrow); arrow != std::string::npos) {
      libraries[line.substr(0, arrow)] = line.substr(arrow + kArrow.size());
    }
    start = std::min(list.find("\n\t", end), list.size() - 1) + 1;
  }
  return libraries;
}

// A copy would hide a library that appears in any of the places that the loader tried. It tries a
// missing folder only once, so the folders count too.
void add_places_tried(const std::string& log, std::vector<PathLookup>& lookups) {
  constexpr std::string_view kTrying = "trying file=";
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(kTrying);
    if (at == std::string::npos) continue;
    const fs::path file = line.substr(at + kTrying.size());
    lookups.push_back(PathLookup::of(file, FileUse::Probed));
    lookups.push_back(PathLookup::of(file.parent_path(), FileUse::Probed));
  }
}

fs::path copy_of(const fs::path& input, const fs::path& program) {
  return program.parent_path() / fmt::format("{:016x}", fingerprint(input.native())) /
         input.filename();
}

void keep(const fs::path& file, const fs::path& copy) {
  fs::create_directories(copy.parent_path());
  fs::copy_file(file, copy, fs::copy_options::skip_existing);
}

}  // namespace

Arguments with_loadable_libraries(const SortedArguments& given) {
  Arguments first;
  Arguments link = given.link;
  std::set<fs::path> names;
  // If it has no soname, a library that is given by its path is loaded by that path.
  for (const fs::path& file : given.linked_files) {
    if (elf_type_of(file) != ET_DYN) continue;
    std::ranges::copy(run_path(file.parent_path()), std::back_inserter(first));
    if (!names.insert(file.filename()).second) continue;
    first.push_back("-L" + entry_with_link(file, file.filename()).string());
    std::ranges::replace(link, file.native(), "-l:" + file.filename().native());
  }
  for (const fs::path& folder : given.library_folders) {
    std::ranges::copy(run_path(folder), std::back_inserter(link));
  }
  link.insert(link.begin(), first.begin(), first.end());
  return link;
}

void keep_libraries(const fs::path& program, const Variables& environment,
                    std::vector<PathLookup>& lookups) {
  bool has_shared = false;
  for (const PathLookup& lookup : lookups) {
    if (lookup.use != FileUse::Read || !lookup.found_a_file()) continue;
    const fs::path input = fs::absolute(lookup.path);
    if (!may_be_rebuilt(input)) continue;
    const int type = elf_type_of(input);
    has_shared |= type == ET_DYN;
    if (type == ET_REL || read_file(input, 8) == "!<arch>\n") keep(input, copy_of(input, program));
  }
  if (!has_shared) return;
  const Finished loader = ask_loader(program, environment);
  add_places_tried(loader.err, lookups);
  for (const auto& [name, library] : libraries_in(loader.out)) {
    if (!fs::is_regular_file(library) || !may_be_rebuilt(library)) continue;
    lookups.push_back(PathLookup::of(library, FileUse::Probed));
    if (works_elsewhere(library)) keep(library, program.parent_path() / "lib" / name);
  }
}

std::string library_path_in(const Variables& environment) {
  if (environment.contains(kLibraryPath)) return environment.at(kLibraryPath);
  const char* ours = std::getenv(kLibraryPath);
  return ours != nullptr ? ours : "";
}

Variables with_kept_libraries(Variables environment) {
  const std::string others = library_path_in(environment);
  environment[kLibraryPath] = "$ORIGIN/lib" + (others.empty() ? "" : ":" + others);
  return environment;
}

std::set<fs::path> linked_files(const fs::path& program) {
  std::set<fs::path> files;
  for (const fs::path& input : inputs_of(program)) {
    files.insert(fs::exists(copy_of(input, program)) ? copy_of(input, program) : input);
  }
  return files;
}

}  // namespace refrace
