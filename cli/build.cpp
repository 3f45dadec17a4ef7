#include "cli/build.hpp"

#include <fmt/format.h>

#include <sstream>

#include "cli/availability.hpp"
#include "cli/build_cache.hpp"
#include "cli/build_command.hpp"
#include "cli/errors.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

BuildStep compile_step(const fs::path& source, const Arguments& common, Profile profile) {
  const bool is_c = is_c_source(source);
  Arguments arguments = {toolchain::kCompiler, "-Qunused-arguments", "-fno-color-diagnostics",
                         "-O1"};
  append(arguments, {is_c ? "--driver-mode=gcc" : "-std=c++20"});
  append(arguments, instrumentation_flags(profile));
  for (const std::string& argument : common) {
    const bool other_language =
        argument.starts_with("-std=") && (argument.find("++") == std::string::npos) != is_c;
    if (!other_language) arguments.push_back(argument);
  }
  append(arguments, {"-I" + (installation() / "include").string(), "-c", source});
  return {arguments, "object.o", {"-MD", "-MF", ""}};
}

BuildStep link_step(const Arguments& objects, const SortedArguments& given, Profile profile) {
  const fs::path parts = installation() / "lib/refrace";
  Arguments arguments = {toolchain::kCompiler, "-Qunused-arguments", "-fno-color-diagnostics",
                         "-fuse-ld=lld",       "-rdynamic",          "-pthread"};
  append(arguments, given.common);
  if (profile == Profile::Race) {
    append(arguments, {"-fno-sanitize-link-runtime", "-Wl,--whole-archive", parts / "tsan.a",
                       toolchain::kTsanCxx, "-Wl,--no-whole-archive"});
  } else {
    arguments.emplace_back("-fsanitize=address,undefined");
  }
  append(arguments, objects);
  append(arguments, {parts / "engine.o", toolchain::kLibFuzzer});
  append(arguments, given.link);
  // libFuzzer needs libstdc++ even where the target has another.
  append(arguments, {"-l:libstdc++.so.6", "-lresolv", "-Wl,--as-needed", "-latomic"});
  return {arguments, "worker", {"-Xlinker", "--dependency-file", "-Xlinker", ""}};
}

// Where our own checks of the adapter failed, the rest of what the compiler said is only noise.
std::string explain_failure(const std::string& output) {
  constexpr std::size_t kMostLines = 40;
  constexpr std::string_view kOurs = ": refrace: ";
  if (output.find("undefined symbol: refrace_bind_target") != std::string::npos) {
    return "  it has no line REFRACE_TARGET(Adapter, \"name\");";
  }
  for (const char* hook : {"__tsan_read", "__tsan_write", "__tsan_func_entry", "__asan_"}) {
    if (output.find(std::string("undefined symbol: ") + hook) != std::string::npos ||
        output.find(std::string("undefined reference: ") + hook) != std::string::npos) {
      return "  a library was built for the other profile. Build it once for each, and write "
             "{profile} in its path;\n  or choose its profile with --profile";
    }
  }
  std::vector<std::string> mistakes;
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t ours = line.find(kOurs);
    if (ours != std::string::npos && line.find("static assertion failed") != std::string::npos) {
      mistakes.push_back("  " + line.substr(ours + kOurs.size()));
    } else if (mistakes.empty() && line.find(" error: ") != std::string::npos) {
      // An error before ours is likely to be its cause.
      mistakes.push_back(line);
    }
    if (lines.size() < kMostLines) lines.push_back(line);
  }
  const bool only_ours = !mistakes.empty() && mistakes[0].starts_with("  ");
  return fmt::format("{}", fmt::join(only_ours ? mistakes : lines, "\n"));
}

}  // namespace

Arguments instrumentation_flags(Profile profile, const fs::path& headers) {
  Arguments flags = {"-gline-tables-only", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls",
                     "-fsanitize-coverage=inline-8bit-counters,pc-table"};
  // Code that two branches share has no source line.
  append(flags, {"-mllvm=-enable-tail-merge=0", "-mllvm=-simplifycfg-sink-common=0"});
#ifdef __x86_64__
  flags.emplace_back("-mcx16");
#endif
  if (profile == Profile::Race) {
    flags.emplace_back("-fsanitize=thread");
    return flags;
  }
  append(flags, {"-fsanitize=address,undefined", "-fno-sanitize=vptr,function",
                 "-fno-sanitize-recover=all"});
  // TSan's compiler pass with no TSan behind it: only atomics become calls.
  append(flags,
         {"-Xclang=-fsanitize=thread", "-mllvm=-tsan-instrument-memory-accesses=0",
          "-mllvm=-tsan-instrument-func-entry-exit=0", "-mllvm=-tsan-instrument-memintrinsics=0"});
  flags.push_back("--include=" + (headers / "refrace/detail/memory_profile.h").string());
  return flags;
}

std::map<Profile, fs::path> build_workers(const Target& target,
                                          const std::vector<Profile>& profiles) {
  Arguments arguments = {target.adapter};
  append(arguments, target.user_flags);
  append(arguments, target.own_flags);
  append(arguments, require_library(target));
  const BuiltLibrary library(target, profiles);

  std::vector<BuildStep> compiles;
  std::vector<BuildStep> links;
  std::map<Profile, fs::path> workers;
  for (const Profile profile : profiles) {
    const SortedArguments given = sort_arguments(expanded(arguments, target, profile));
    Arguments objects;
    const auto compile = [&](const SortedArguments& part) {
      for (const fs::path& source : part.sources) {
        const BuildStep& step = compiles.emplace_back(compile_step(source, part.common, profile));
        objects.push_back(output_of(step));
      }
    };
    compile(given);
    for (Arguments part : target.parts) {
      append(part, sort_arguments(expanded(target.user_flags, target, profile)).common);
      compile(sort_arguments(expanded(part, target, profile)));
    }
    workers[profile] = output_of(links.emplace_back(link_step(objects, given, profile)));
  }

  const std::string name = target.name.empty() ? target.adapter.filename().string() : target.name;
  if (const auto output = bring_up_to_date(compiles, "compiling " + name)) {
    throw UsageError(name + " does not compile:\n" + explain_failure(*output));
  }
  if (const auto output = bring_up_to_date(links, "linking " + name)) {
    throw UsageError(name + " does not link:\n" + explain_failure(*output));
  }
  return workers;
}

}  // namespace refrace
