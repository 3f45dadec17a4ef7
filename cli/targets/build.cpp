#include "cli/targets/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/base/errors.hpp"
#include "cli/targets/availability.hpp"
#include "cli/targets/library_build.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

BuildStep compile_step(const fs::path& source, const Arguments& common, const Recipe& recipe) {
  const bool is_c = is_c_source(source);
  Arguments arguments = recipe.compile;
  if (!is_c) {
    arguments.emplace_back("-std=c++20");
  } else if (arguments[0] == toolchain::kCompiler) {
    arguments.emplace_back("--driver-mode=gcc");
  } else if (source.extension() == ".c") {
    arguments.emplace_back("-xc");
  }
  for (const std::string& argument : common) {
    const bool other_language =
        argument.starts_with("-std=") && (argument.find("++") == std::string::npos) != is_c;
    if (!other_language) arguments.push_back(argument);
  }
  append(arguments, {"-I" + (installation() / "include").string(), "-c", source});
  return {arguments, "object.o", {"-MD", "-MF", ""}};
}

Arguments link_worker(const Arguments& objects, const SortedArguments& given, Profile profile) {
  const fs::path parts = installation() / "lib/refrace";
  Arguments arguments = {toolchain::kCompiler, "-Qunused-arguments", "-fno-color-diagnostics",
                         "-fuse-ld=lld",       "-rdynamic",          "-pthread"};
  append(arguments, given.common);
  if (profile == Profile::Race) {
    append(arguments, {"-fno-sanitize-link-runtime", "-Wl,--whole-archive", parts / "tsan.a",
                       toolchain::kTsanCxx, "-Wl,--no-whole-archive"});
  } else {
    arguments.emplace_back("-fsanitize=address,undefined");
    // For harness/hooks/heap_reuse.cpp.
    for (const char* name : {"malloc", "free", "_Znwm", "_ZnwmSt11align_val_t", "_ZdlPv", "_ZdlPvm",
                             "_ZdlPvSt11align_val_t", "_ZdlPvmSt11align_val_t"}) {
      arguments.push_back(std::string("-Wl,--wrap=") + name);
    }
  }
  append(arguments, objects);
  append(arguments, {parts / "engine.o", parts / "fuzzer.a"});
  append(arguments, given.link);
  // libFuzzer needs libstdc++ even where the target has another, whose exceptions must come first.
  if (std::ranges::count(given.common, "-stdlib=libc++") != 0) arguments.emplace_back("-lc++");
  append(arguments, {"-l:libstdc++.so.6", "-lresolv", "-Wl,--as-needed", "-latomic"});
  return arguments;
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

Arguments instrumentation_flags(Profile profile, const fs::path& pass) {
  Arguments flags;
#ifdef __x86_64__
  flags.emplace_back("-mcx16");
#endif
  if (profile == Profile::Bench) {
    // Valgrind 3.19 cannot read clang's DWARF 5. Aligned functions keep an edit to one from moving
    // the time of another.
    append(flags, {"-O2", "-DNDEBUG", "-DREFRACE_BENCH", "-gdwarf-4", "-falign-functions=64"});
    return flags;
  }
  append(flags, {"-gline-tables-only", "-fsanitize-coverage=inline-8bit-counters,pc-table",
                 pass_flag(pass)});
  if (profile == Profile::Race) {
    flags.emplace_back("-fsanitize=thread");
  } else {
    append(flags, {"-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
  }
  append(flags, {std::begin(toolchain::kTargetFlags), std::end(toolchain::kTargetFlags)});
  return flags;
}

std::vector<fs::path> build_programs(const Target& target, const std::vector<Recipe>& recipes) {
  std::vector<Profile> profiles;
  for (const Recipe& recipe : recipes) {
    if (std::ranges::count(profiles, recipe.profile) == 0) profiles.push_back(recipe.profile);
  }
  Arguments arguments = {target.adapter};
  append(arguments, target.user_flags);
  append(arguments, target.own_flags);
  append(arguments, require_library(target));
  const BuiltLibrary library(target, profiles);

  std::vector<BuildStep> compiles;
  std::vector<BuildStep> links;
  std::vector<fs::path> programs;
  for (const Recipe& recipe : recipes) {
    const Profile profile = recipe.profile;
    const SortedArguments given = sort_arguments(expanded(arguments, target, profile));
    Arguments objects;
    const auto compile = [&](const SortedArguments& part) {
      for (const fs::path& source : part.sources) {
        const BuildStep& step = compiles.emplace_back(compile_step(source, part.common, recipe));
        objects.push_back(output_of(step));
      }
    };
    compile(given);
    for (Arguments part : target.parts) {
      append(part, sort_arguments(expanded(target.user_flags, target, profile)).common);
      compile(sort_arguments(expanded(part, target, profile)));
    }
    links.push_back(
        {recipe.link(objects, given), "worker", {"-Xlinker", "--dependency-file", "-Xlinker", ""}});
    programs.push_back(output_of(links.back()));
  }

  const std::string name = display_name(target);
  if (const auto output = bring_up_to_date(compiles, "compiling " + name)) {
    throw UsageError(name + " does not compile:\n" + explain_failure(*output));
  }
  if (const auto output = bring_up_to_date(links, "linking " + name)) {
    throw UsageError(name + " does not link:\n" + explain_failure(*output));
  }
  return programs;
}

std::map<Profile, fs::path> build_workers(const Target& target,
                                          const std::vector<Profile>& profiles) {
  std::vector<Recipe> recipes;
  for (const Profile profile : profiles) {
    Arguments compile = {toolchain::kCompiler, "-Qunused-arguments", "-fno-color-diagnostics",
                         "-O1"};
    append(compile, instrumentation_flags(profile));
    recipes.push_back(
        {profile, compile, [profile](const Arguments& objects, const SortedArguments& given) {
           return link_worker(objects, given, profile);
         }});
  }
  const std::vector<fs::path> programs = build_programs(target, recipes);
  std::map<Profile, fs::path> workers;
  for (std::size_t i = 0; i < profiles.size(); ++i) workers[profiles[i]] = programs[i];
  return workers;
}

}  // namespace refrace
