// Builds small C programs as targets are built, but with no engine, which takes a twentieth of the
// time. A program's exit status tells what it was built from.
#pragma once

#include <cstdlib>

#include "cli/base/errors.hpp"
#include "cli/targets/build.hpp"
#include "cli/targets/library_build.hpp"
#include "tests/support.hpp"
#include "toolchain.hpp"

namespace refrace::test {

// All that means something to make, a shell, the loader or a reader of lines.
inline const std::string kOddName = "a\\b c#$x:'\",\n\xff";

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

class SmallBuild : public CommandTest {
 protected:
  SmallBuild() {
    fs::current_path(folder);
    write("main.c", "int main(void) { return VALUE; }\n");
  }
  ~SmallBuild() override { fs::current_path(started_in_); }

  fs::path build(const Words& flags, const std::string& source = "main.c") const {
    const Words command = {compiler, "-Qunused-arguments", "-fuse-ld=lld"};
    const auto link = [&](const Words& objects, const SortedArguments& given) {
      Words all = command;
      for (const Words& more : {given.common, objects, given.link}) {
        all.insert(all.end(), more.begin(), more.end());
      }
      return all;
    };
    const Target target = find_target(source, flags, ".");
    return build_programs(target, {{Profile::Memory, command, link}}).at(0);
  }

  static int run(const fs::path& program) {
    return run_process({{program}, environment_of({}, Profile::Memory)}).status;
  }
  int value(const Words& flags, const std::string& source = "main.c") const {
    return run(build(flags, source));
  }
  std::string refusal(const Words& flags) const {
    try {
      build(flags);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "";
  }

  void define(const std::string& header, int number) const {
    write(header, "#define VALUE " + std::to_string(number) + "\n");
  }
  void compile(Words arguments) const {
    arguments.insert(arguments.begin(), toolchain::kCCompiler);
    ASSERT_TRUE(exits(run_process({arguments}), 0));
  }

  std::string compiler = toolchain::kCompiler;

 private:
  fs::path started_in_ = fs::current_path();
  ScopedVariable cache_{"REFRACE_CACHE", folder / "cache"};
};

}  // namespace refrace::test
