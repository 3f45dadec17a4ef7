#include "cli/targets/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/base/errors.hpp"
#include "cli/targets/availability.hpp"
#include "cli/targets/compile_errors.hpp"
#include "cli/targets/kept_libraries.hpp"
#include "cli/targets/library_build.hpp"
#include "cli/targets/objc_runtime.hpp"
#include "cli/targets/test_link.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

// Of one of CMake's lists.
Arguments words(const std::string& list) {
  Arguments all;
  std::istringstream stream(list);
  for (std::string word; std::getline(stream, word, ';');) all.push_back(word);
  return all;
}

BuildStep compile_step(const SourceFile& source, const SortedArguments& given,
                       const Recipe& recipe) {
  Arguments arguments = recipe.compile;
  std::string language = source.language;
  if (!source.is_c()) {
    arguments.emplace_back("-std=c++20");
    if (arguments[0] == toolchain::kCompiler) {
      arguments.push_back("-fplugin=" + (installation() / "lib/refrace/spelling.so").string());
    }
  } else if (arguments[0] == toolchain::kCompiler) {
    arguments.emplace_back("--driver-mode=gcc");
  } else if (language.empty() && source.path.extension() == ".c") {
    language = "c";
  }
  for (const std::string& standard : given.standards) {
    if ((standard.find("++") == std::string::npos) == source.is_c()) arguments.push_back(standard);
  }
  append(arguments, given.common);
  if (!language.empty()) append(arguments, {"-x", language});
  append(arguments, {"-I" + (installation() / "include").string(), "-c", source.path});
  return {arguments, "object.o"};
}

// Only now, since `build` may have made a response file or a header that they name.
Arguments resolved(const Arguments& arguments, const Target& target, Profile profile) {
  return with_absolute_paths(expanded(arguments, target, profile), folder_of_flags(target));
}

BuildStep link_step(const Arguments& objects, SortedArguments given, const Target& target,
                    const Recipe& recipe) {
  given.link = with_loadable_libraries(given);
  const Variables environment = own_environment_of(target, recipe.profile);
  return {recipe.link(objects, given), "worker",
          [=](const fs::path& program, std::vector<PathLookup>& lookups) {
            keep_libraries(program, environment, lookups);
          },
          library_path_in(environment)};
}

Arguments link_worker(const Arguments& objects, const SortedArguments& given, Profile profile) {
  const fs::path parts = installation() / "lib/refrace";
  Arguments arguments = {toolchain::kCompiler, "-Qunused-arguments", "-fno-color-diagnostics",
                         "-fuse-ld=lld",       "-rdynamic",          "-pthread",
                         "-Wl,--wrap=main"};
  append(arguments, given.common);
  if (profile == Profile::Race) {
    append(arguments, {"-fno-sanitize-link-runtime", "-Wl,--whole-archive", parts / "tsan.a",
                       toolchain::kTsanCxx, "-Wl,--no-whole-archive"});
  } else {
    append(arguments, words(toolchain::kMemoryLinkFlags));
  }
  append(arguments, objects);
  append(arguments, {parts / "engine.o", parts / "fuzzer.a"});
  append(arguments, given.link);
  // libFuzzer needs libstdc++ even where the target has another, whose exceptions must come first.
  if (std::ranges::count(given.common, "-stdlib=libc++") != 0) arguments.emplace_back("-lc++");
  append(arguments, {"-l:libstdc++.so.6", "-lresolv", "-Wl,--as-needed", "-latomic"});
  return arguments;
}

// One for each recipe.
std::vector<CompiledProgram> compile_programs(const Target& target,
                                              const std::vector<Recipe>& recipes,
                                              const Arguments& library_flags) {
  std::vector<BuildStep> compiles;
  std::vector<SortedArguments> given;
  std::vector<std::size_t> ends;          // of each recipe's compiles, but for the runtime's
  std::vector<std::size_t> runtime_ends;  // and of those, which follow them
  for (const Recipe& recipe : recipes) {
    const auto compile = [&](const SortedArguments& part) {
      for (const SourceFile& source : part.sources) {
        compiles.push_back(compile_step(source, part, recipe));
      }
    };
    const Arguments user_flags =
        with_absolute_paths(expanded(target.user_flags, target, recipe.profile), ".");
    SortedArguments& whole = given.emplace_back(
        sort_arguments({{target.adapter},
                        Arguments(target.more_sources.begin(), target.more_sources.end()),
                        user_flags,
                        resolved(target.own_flags, target, recipe.profile),
                        library_flags}));
    const SortedArguments objc_runtime = supply_objc_runtime(target, whole);
    compile(whole);
    for (const Arguments& flags : target.parts) {
      const Arguments own = resolved(flags, target, recipe.profile);
      SortedArguments part = sort_arguments({own, user_flags, library_flags});
      part.sources = sort_arguments({own}).sources;
      compile(part);
    }
    ends.push_back(compiles.size());
    compile(objc_runtime);
    runtime_ends.push_back(compiles.size());
  }
  const std::string name = display_name(target);
  const Outputs objects = bring_up_to_date(compiles, "compiling " + name);
  if (objects.failure) {
    throw UsageError(name + " does not compile:\n" + explain_failure(*objects.failure));
  }

  std::vector<CompiledProgram> programs(recipes.size());
  for (std::size_t i = 0, next = 0; i < recipes.size(); ++i) {
    while (next < ends[i]) programs[i].objects.push_back(objects.paths[next++]);
    if (next < runtime_ends[i]) {
      // As if from an archive, so that a test which brings a runtime of its own keeps that.
      Arguments lazy = {"-Wl,--start-lib"};
      while (next < runtime_ends[i]) lazy.push_back(objects.paths[next++]);
      lazy.emplace_back("-Wl,--end-lib");
      given[i].link.insert(given[i].link.begin(), lazy.begin(), lazy.end());
    }
    programs[i].given = std::move(given[i]);
  }
  return programs;
}

Recipe recipe_of_worker(const Target& target, Profile profile) {
  Arguments compile = {toolchain::kCompiler, "-Qunused-arguments", "-fno-color-diagnostics", "-O1"};
  append(compile, instrumentation_flags(profile));
  // With a copy of a loop's first round in front of it, that round could not be seen to be futile.
  if (target.is_for_complete_search) append(compile, {"-mllvm", "-rotation-max-header-size=0"});
  return {profile, compile, [profile, &target](const Arguments& objects, SortedArguments given) {
            if (target.is_test) append(given.link, link_arguments_of_test(objects));
            return link_worker(objects, given, profile);
          }};
}

}  // namespace

Arguments instrumentation_flags(Profile profile, const fs::path& pass) {
  Arguments flags = words(toolchain::kProcessorFlags);
  if (profile == Profile::Bench) {
    // Valgrind 3.19 cannot read clang's DWARF 5. Aligned functions keep an edit to one from moving
    // the time of another.
    append(flags, {"-O2", "-DNDEBUG", "-DREFRACE_BENCH", "-gdwarf-4", "-falign-functions=64"});
    return flags;
  }
  flags.push_back(pass_flag(pass));
  append(flags, words(profile == Profile::Race ? toolchain::kRaceFlags : toolchain::kMemoryFlags));
  return flags;
}

std::vector<fs::path> build_programs(const Target& target, const std::vector<Recipe>& recipes) {
  std::vector<Profile> profiles;
  for (const Recipe& recipe : recipes) {
    if (std::ranges::count(profiles, recipe.profile) == 0) profiles.push_back(recipe.profile);
  }
  const Arguments library_flags = require_library(target);
  const BuiltLibrary library(target, profiles);

  const std::vector<CompiledProgram> compiled = compile_programs(target, recipes, library_flags);
  std::vector<BuildStep> links;
  links.reserve(recipes.size());
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    links.push_back(link_step(compiled[i].objects, compiled[i].given, target, recipes[i]));
  }
  const std::string name = display_name(target);
  const Outputs programs = bring_up_to_date(links, "linking " + name);
  if (programs.failure) {
    throw UsageError(name + " does not link:\n" + explain_failure(*programs.failure));
  }
  return programs.paths;
}

CompiledProgram compile_worker(const Target& target, Profile profile) {
  const Arguments library_flags = require_library(target);
  const BuiltLibrary library(target, {profile});
  return compile_programs(target, {recipe_of_worker(target, profile)}, library_flags).at(0);
}

std::map<Profile, fs::path> build_workers(const Target& target,
                                          const std::vector<Profile>& profiles) {
  std::vector<Recipe> recipes;
  recipes.reserve(profiles.size());
  for (const Profile profile : profiles) recipes.push_back(recipe_of_worker(target, profile));
  const std::vector<fs::path> programs = build_programs(target, recipes);
  std::map<Profile, fs::path> workers;
  for (std::size_t i = 0; i < profiles.size(); ++i) workers[profiles[i]] = programs[i];
  return workers;
}

}  // namespace refrace
