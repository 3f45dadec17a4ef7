#include "native.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <stdexcept>
#include <thread>

#include "toolchain.hpp"

namespace refrace::score::suite {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kHang{2};

void build(const PlantedTest& test, const fs::path& program, bool sanitized) {
  std::vector<std::string> arguments = {toolchain::kCompiler, "-std=c++20"};
  if (test.file.extension() == ".c") arguments = {toolchain::kCCompiler};
  arguments.insert(arguments.end(), {"-O1", "-g", "-pthread", test.file, "-o", program});
  if (sanitized) arguments.emplace_back("-fsanitize=thread");
  if (read_file(test.file).find("<gtest/gtest.h>") != std::string::npos) {
    arguments.insert(arguments.end(), {"-lgtest_main", "-lgtest"});
  }
  fs::create_directories(program.parent_path());
  const Finished compiler = run_process({.arguments = arguments});
  if (compiler.status != 0) {
    throw std::runtime_error(fmt::format("{} does not compile:\n{}", test.name(), compiler.err));
  }
}

// ThreadSanitizer's own words, such as "data race", if it is what stopped the run.
std::string name_failure(const std::string& output) {
  constexpr std::string_view kHeading = "WARNING: ThreadSanitizer: ";
  const std::size_t heading = output.find(kHeading);
  if (heading == std::string::npos) return "failed";
  const std::size_t start = heading + kHeading.size();
  return output.substr(start, output.find(" (", start) - start);
}

// Empty if the run passes.
std::string failure_of_run(const fs::path& program, Variant variant) {
  constexpr std::size_t kMostOutput = std::size_t{1} << 20;
  const MemoryFile output;
  Launch launch = launch_of(variant, {program});
  // The symbolizer can take so long to start that a report would pass for a hang.
  launch.environment["TSAN_OPTIONS"] = "halt_on_error=1:symbolize=0";
  launch.descriptors = {{STDOUT_FILENO, output.descriptor()}, {STDERR_FILENO, output.descriptor()}};
  Process process(launch);
  const Clock::time_point deadline = Clock::now() + kHang;
  while (process.running()) {
    if (Clock::now() > deadline) return "hang";
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return process.wait() == 0 ? "" : name_failure(output.tail(kMostOutput));
}

}  // namespace

Reruns rerun_natively(const PlantedTest& test, const fs::path& folder, unsigned seconds) {
  const fs::path program = folder / test.name() / "native";
  build(test, program, /*sanitized=*/true);
  Reruns reruns{.sanitized = failure_of_run(program, Variant::Twin).empty()};
  if (!reruns.sanitized) build(test, program, /*sanitized=*/false);

  const Clock::time_point start = Clock::now();
  while (!reruns.found() && reruns.seconds < seconds) {
    reruns.failure = failure_of_run(program, Variant::Faulty);
    ++reruns.runs;
    reruns.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }
  fmt::print(stderr, "{} native: {} after {:.2f} s and {} runs\n", test.name(),
             reruns.found() ? reruns.failure : "clean", reruns.seconds, reruns.runs);
  return reruns;
}

}  // namespace refrace::score::suite
