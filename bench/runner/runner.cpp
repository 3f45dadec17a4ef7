#include "runner.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>

namespace refrace::bench {
namespace {

Suite declared_suite;
std::vector<Operation> declared_operations;

void call(void* body) { (*static_cast<std::function<void()>*>(body))(); }

}  // namespace

const Suite& suite() { return declared_suite; }
const std::vector<Operation>& operations() { return declared_operations; }

const Operation& operation_named(const std::string& name) {
  const auto found = std::ranges::find_if(
      declared_operations, [&](const Operation& operation) { return operation.name == name; });
  if (found == declared_operations.end()) throw std::invalid_argument("no operation " + name);
  return *found;
}

void in_thread(std::function<void()> body) { declared_suite.in_thread(call, &body); }

}  // namespace refrace::bench

void refrace_bench_declare_suite(const refrace::bench::Suite* suite) {
  refrace::bench::declared_suite = *suite;
}

void refrace_bench_declare_operation(const refrace::bench::Operation* operation) {
  refrace::bench::declared_operations.push_back(*operation);
}

int main(int argc, char** argv) {
  using namespace refrace::bench;
  if (argc < 2) {
    std::fputs("This is a part of `refrace bench`, which starts it.\n", stderr);
    return 2;
  }
  const std::vector<std::string> arguments(argv + 2, argv + argc);
  refrace_bind_target();
  std::function<void()> work = [&] { in_thread([&] { do_job(argv[1], arguments); }); };
  // Until a process has a second thread, libstdc++ counts without atomics and glibc skips locks.
  std::thread([&] { suite().in_process(call, &work); }).join();
}
