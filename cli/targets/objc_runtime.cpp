#include "cli/targets/objc_runtime.hpp"

#include <algorithm>
#include <set>

#include "cli/base/files.hpp"

namespace refrace {
namespace {

constexpr std::string_view kObjcAbi = "-fobjc-runtime=gnustep-1.9";
constexpr std::string_view kVariantMacro = "-DREFRACE_OBJC_VARIANT=";

bool is_objc(const SourceFile& source) {
  static const std::set<fs::path> kExtensions = {".m", ".mi", ".mm", ".M", ".mii"};
  return source.language.empty() ? kExtensions.contains(source.path.extension())
                                 : source.language.starts_with("objective-c");
}

bool names_another_runtime(const std::string& argument) {
  return (argument.starts_with("-fobjc-runtime=") && argument != kObjcAbi) ||
         argument == "-fgnu-runtime" || argument == "-lobjc";
}

}  // namespace

SortedArguments supply_objc_runtime(const Target& target, SortedArguments& given) {
  // An adapter is never in C, so a night's file that is must be a test.
  const bool is_test = target.is_test || is_c_source(target.adapter);
  if (!is_test || std::ranges::none_of(given.sources, is_objc) ||
      std::ranges::any_of(given.common, names_another_runtime) ||
      std::ranges::any_of(given.link, names_another_runtime)) {
    return {};
  }
  const fs::path runtime = installation() / "share/refrace/runtime";
  const Arguments headers = {"-I" + (runtime / "include/refrace/objc").string(),
                             "-I" + (runtime / "include").string()};
  // pkg-config's flags name a build of the runtime that we cannot see into.
  const bool spinlock = std::erase(given.link, "-lrefrace-objc-spinlock") != 0;
  std::erase(given.link, "-lrefrace-objc-lockfree");
  std::string variant = std::string(kVariantMacro) + (spinlock ? "Spinlock" : "LockFree");

  SortedArguments own{.common = headers};
  for (const std::string& argument : given.common) {
    if (argument.starts_with(kVariantMacro)) variant = argument;
    if (argument.starts_with("-stdlib=")) own.common.push_back(argument);
  }
  own.common.push_back(variant);
  own.sources.push_back({.path = runtime / "objc/all.cc"});
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(runtime / "src"), {})) {
    if (file.extension() == ".cpp") own.sources.push_back({.path = file});
  }

  // Legacy dispatch is a lookup and a plain call, where objc_msgSend is assembly that the pass does
  // not read.
  given.common.insert(given.common.begin(), {std::string(kObjcAbi), "-fobjc-legacy-dispatch",
                                             "-fno-objc-exceptions", "-fblocks"});
  given.common.insert(given.common.end(), headers.begin(), headers.end());
  return own;
}

}  // namespace refrace
