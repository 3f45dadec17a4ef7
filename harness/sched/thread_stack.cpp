#include "sched/thread_stack.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>

namespace refrace {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

// See pthread_create(3). With no limit glibc gives a thread 2 MiB, but the set-up stands for the
// main thread, which then has any amount. Endless recursion must still end before the memory does.
std::size_t usual_stack_bytes() {
  constexpr std::size_t kForNoLimit = 64 * kMiB;
  constexpr std::size_t kMost = 1024 * kMiB;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return std::clamp(bytes, limit.rlim_cur == RLIM_INFINITY ? kForNoLimit : kMiB, kMost);
}

}  // namespace

const boost::thread::attributes& target_thread_attributes() {
  static const auto* const attributes = [] {
    const std::size_t usual = usual_stack_bytes();
    auto* made = new boost::thread::attributes;
    // Red zones and spills around the hooks can make a small frame several times as large.
    made->set_stack_size(usual + std::min(3 * usual, 64 * kMiB));
    // No frame that fits the usual stack can leap over this, into the next thread's.
    pthread_attr_setguardsize(made->native_handle(), usual);
    return made;
  }();
  return *attributes;
}

}  // namespace refrace
