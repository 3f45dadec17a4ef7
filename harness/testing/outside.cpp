#include "testing/outside.hpp"

#include <link.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "hooks/kernel/descriptors.hpp"
#include "hooks/kernel/system_call.hpp"
#include "program/runtime_libraries.hpp"
#include "protocol/record.hpp"

namespace refrace {

std::uint64_t digest_of_process_state() {
  // A new descriptor has the lowest free number.
  std::array<pollfd, 16> descriptors{};
  for (std::size_t i = 0; i < descriptors.size(); ++i) descriptors[i].fd = static_cast<int>(i);
  constexpr timespec kNoTime{};
  real_system_call(SYS_ppoll, descriptors.data(), descriptors.size(), &kNoTime, nullptr, 0);
  std::uint64_t digest = 0;
  for (const pollfd& each : descriptors) digest = 2 * digest + (each.revents == POLLNVAL ? 1 : 0);
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    digest = digest * kGoldenGamma + reinterpret_cast<std::uintptr_t>(*variable);
  }
  return digest;
}

bool has_foreign_statics() {
  const auto is_foreign = [](dl_phdr_info* module, std::size_t, void*) {
    return module->dlpi_name[0] != '\0' && !is_runtime_library(module->dlpi_name) ? 1 : 0;
  };
  return dl_iterate_phdr(is_foreign, nullptr) != 0;
}

bool may_be_signalled() {
  itimerval timer{};
  getitimer(ITIMER_REAL, &timer);
  struct sigaction action{};
  sigaction(SIGALRM, nullptr, &action);
  // With no handler, an alarm is the test's own limit on its time.
  return (timerisset(&timer.it_value) && action.sa_handler != SIG_DFL) || has_children() ||
         std::ifstream("/proc/self/timers").peek() != EOF;
}

bool has_descriptor_to_outside() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const fs::path& link : fs::directory_iterator("/proc/self/fd", ignored)) {
    const int number = std::stoi(link.filename());
    const Descriptor descriptor(number);
    if (number >= kControlFd || !descriptor.can_block()) continue;
    const std::string name = fs::read_symlink(link, ignored);
    const bool is_inside = name.starts_with("pipe:") || name.ends_with("[eventfd]") ||
                           name.ends_with("[eventpoll]") || name.ends_with("[timerfd]") ||
                           descriptor.has_peer();
    if (!is_inside) return true;
  }
  return false;
}

}  // namespace refrace
