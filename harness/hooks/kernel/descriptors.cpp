#include "hooks/kernel/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include <algorithm>
#include <climits>
#include <string>

#include "hooks/kernel/system_call.hpp"

namespace refrace {
namespace {

// Its address is a key. Those of the latest descriptors are enough, as edges end with an execution.
struct Channel {
  std::uint64_t identity = 0;
  std::uint64_t peer = 0;
};
constinit std::array<Channel, 256> channels;
constinit std::size_t channels_made = 0;

// Sockets whose peers we do not know all share one, as they do for TSan.
constinit Channel of_other_sockets;
constinit char all_writes = 0;
constinit char any_change = 0;

Channel& channel_of(std::uint64_t identity) {
  const auto found = std::ranges::find(channels, identity, &Channel::identity);
  return found != channels.end() ? *found
                                 : channels[channels_made++ % channels.size()] = {identity};
}

// The kernel numbers eventfds, so that a duplicate is known for one.
std::uint64_t identity_of_event(int number) {
  const std::string path = "/proc/self/fdinfo/" + std::to_string(number);
  const int saved = errno;
  std::array<char, 256> text{};
  const long file = real_system_call(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
  real_system_call(SYS_read, file, text.data(), text.size() - 1);
  real_system_call(SYS_close, file);
  errno = saved;
  const std::string_view info(text.data());
  const std::size_t line = info.find("eventfd-id:");
  if (line == std::string_view::npos) return number;
  return std::hash<std::string_view>()(info.substr(line, info.find('\n', line) - line));
}

}  // namespace

Descriptor::Descriptor(int number) {
  struct stat status{};
  // The standard ones lead out of the process.
  if (number <= 2 || real_system_call(SYS_fstat, number, &status) != 0) return;
  identity_ = mix(status.st_dev, status.st_ino);
  switch (status.st_mode & S_IFMT) {
    case S_IFREG:
      kind_ = Kind::File;
      break;
    case S_IFIFO:
      kind_ = Kind::Pipe;
      break;
    case S_IFSOCK:
      kind_ = Kind::Socket;
      break;
    case S_IFCHR:
      if (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9)) kind_ = Kind::Random;
      break;
    // These all share one inode.
    case 0:
      kind_ = Kind::Event;
      identity_ = identity_of_event(number);
      break;
    default:
      break;
  }
}

const void* Descriptor::outgoing() const {
  const Channel& channel = channel_of(identity_);
  return kind_ == Kind::Socket && channel.peer == 0 ? &of_other_sockets : &channel;
}

const void* Descriptor::incoming() const {
  const std::uint64_t peer = channel_of(identity_).peer;
  return peer != 0 ? &channel_of(peer) : outgoing();
}

bool Descriptor::has_peer() const { return channel_of(identity_).peer != 0; }

void Descriptor::join(const Descriptor& one, const Descriptor& other) {
  channel_of(one.identity_).peer = other.identity_;
  channel_of(other.identity_).peer = one.identity_;
}

bool has_children() {
  siginfo_t info{};
  const int saved = errno;
  const long result =
      real_system_call(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT, nullptr);
  errno = saved;
  return result == 0;
}

bool awaits_descriptors(const ScheduledThread& thread) {
  return thread.wait.address == &any_change;
}

Woken await_descriptors(Nanoseconds deadline, void* pc) {
  Nanoseconds next_look = fire_timers();
  // A child process may be about to write, and lives by the real clock.
  if (has_children()) {
    constexpr timespec kSlice = to_timespec(kMillisecond);
    real_system_call(SYS_nanosleep, &kSlice, nullptr);
    next_look = std::min(next_look, deadline_after(kMillisecond));
  }
  const Woken woken = wait_virtually({&any_change, pc, std::min(deadline, next_look)});
  return woken == Woken::TimedOut && next_look < deadline ? Woken::Notified : woken;
}

void descriptors_changed(Scheduler& scheduler) { scheduler.wake(&any_change, INT_MAX); }

const void* key_of_all_writes() { return &all_writes; }

}  // namespace refrace
