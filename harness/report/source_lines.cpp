#include "report/source_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <regex>
#include <set>

namespace refrace {
namespace {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_harness_line(const SourceLine& line) {
  // The engine and the sanitizers are the part of a worker that has no lines.
  return line.file.find("refrace/detail/") != std::string::npos || is_payload_line(line) ||
         line.file.ends_with("refrace/operations.hpp") ||
         line.file.ends_with("refrace/numbers.hpp") ||
         line.file.find("compiler-rt/") != std::string::npos ||
         (line.line == 0 && (base_name(line.file).starts_with("worker") ||
                             base_name(line.file).starts_with("libc.so")));
}

bool is_wrapper_line(const SourceLine& line) {
  static const std::set<std::string_view> kWrappers = {
      "atomic",          "atomic_base.h", "atomic_wait.h",   "atomicity.h",    "cxx_atomic_impl.h",
      "atomic.h",        "atomic_flag.h", "atomic_ref.h",    "atomic.rs",      "fence.h",
      "gthr-default.h",  "std_mutex.h",   "unique_lock.h",   "lock_guard.h",   "mutex",
      "shared_mutex",    "std_thread.h",  "new_allocator.h", "alloc_traits.h", "optional",
      "stl_construct.h", "construct_at.h"};
  const bool is_system = line.file.find("/c++/") != std::string::npos ||
                         line.file.find("/library/core/") != std::string::npos;
  return is_system && kWrappers.contains(base_name(line.file));
}

bool is_users_line(const SourceLine& line) {
  static const std::regex kOthers(kNotTheUsersCode);
  // A trace has thousands of lines, from a few files.
  static std::map<std::string, bool> is_users_file;
  const auto [known, is_new] = is_users_file.try_emplace(line.file);
  if (is_new) known->second = !std::regex_search(line.file, kOthers);
  return known->second && !is_harness_line(line);
}

bool is_target_line(const SourceLine& line) {
  return !is_harness_line(line) && !is_wrapper_line(line);
}

std::vector<SourceLine> lines_where(std::vector<SourceLine> lines,
                                    bool (*keep)(const SourceLine&)) {
  std::erase_if(lines, std::not_fn(keep));
  return lines;
}

}  // namespace

std::vector<SourceLine> shown_lines(const std::vector<SourceLine>& lines) {
  return lines_where(lines,
                     std::ranges::any_of(lines, is_users_line) ? is_users_line : is_target_line);
}

std::vector<SourceLine> target_lines(const std::vector<SourceLine>& lines) {
  return lines_where(lines, is_target_line);
}

bool is_payload_line(const SourceLine& line) {
  return line.file.ends_with("refrace/payload.hpp") || is_item_line(line);
}

bool is_item_line(const SourceLine& line) { return line.file.ends_with("refrace/item.hpp"); }

std::string print_place(const SourceLine& line) {
  const std::string_view file = base_name(line.file);
  return line.line == 0 ? std::string(file) : fmt::format("{}:{}", file, line.line);
}

const SourceLine& own_line_of(const std::vector<SourceLine>& lines) {
  for (const auto is_own : {is_users_line, is_target_line}) {
    if (const auto own = std::ranges::find_if(lines, is_own); own != lines.end()) return *own;
  }
  return lines.at(0);
}

std::string print_own_place(const std::vector<SourceLine>& lines) {
  return print_place(own_line_of(lines));
}

}  // namespace refrace
