// What the two programs that are built from a target have in common. `refrace bench` starts them
// as PROGRAM JOB [ARGUMENT...], and reads lines of words from kAnswers: the target may print
// what it likes.
#pragma once

#include <cstdio>
#include <functional>
#include <refrace/bench/abi.hpp>
#include <span>
#include <string>
#include <vector>

namespace refrace::bench {

inline constexpr int kAnswers = 210;

// Each program defines this. It runs on a thread that the target is set up for.
void do_job(const std::string& job, std::span<const std::string> arguments);

const Suite& suite();
const std::vector<Operation>& operations();
const Operation& operation_named(const std::string& name);

// Sets the target up for the calling thread while `body` runs.
void in_thread(std::function<void()> body);

class Scene {
 public:
  explicit Scene(const Operation& operation)
      : operation_(operation), data_(operation.create(operation.plan)) {}
  // Handles to the same objects.
  Scene(const Scene& other) : operation_(other.operation_), data_(operation_.share(other.data_)) {}
  Scene& operator=(const Scene&) = delete;
  ~Scene() { operation_.destroy(data_); }

  void run(std::uint64_t times) { operation_.run(data_, times); }

 private:
  const Operation& operation_;
  void* data_;
};

// Counts are taken over this many operations, after as many that fill caches and bind symbols.
inline constexpr std::uint64_t kCountedTimes = 2048;

}  // namespace refrace::bench
