// Pipes, sockets and eventfds, through which threads wait for each other and pass data. The kernel
// holds the data, and a scheduled thread asks it only what it can answer at once.
#pragma once

#include <cstdint>

#include "hooks/kernel/time.hpp"

namespace refrace {

class Descriptor {
 public:
  enum class Kind : std::uint8_t { Other, Random, File, Pipe, Socket, Event };

  explicit Descriptor(int number);

  Kind kind() const { return kind_; }
  bool can_block() const { return kind_ >= Kind::Pipe; }
  // The keys of the edges from what is written here, and to what is read here.
  const void* outgoing() const;
  const void* incoming() const;

  bool has_peer() const;
  // The two ends of a socket pair.
  static void join(const Descriptor& one, const Descriptor& other);

 private:
  Kind kind_ = Kind::Other;
  std::uint64_t identity_ = 0;
};

// Until any descriptor may have changed.
Woken await_descriptors(Nanoseconds deadline, void* pc);
void descriptors_changed(Scheduler& scheduler);

// Whether the thread is in await_descriptors().
bool awaits_descriptors(const ScheduledThread& thread);
bool has_children();

// Every write releases it, since epoll_wait() does not say which descriptors are ready.
const void* key_of_all_writes();

// Makes the virtual timers that have run out readable. Returns when the next one does.
Nanoseconds fire_timers();
void forget_timer(int descriptor);

}  // namespace refrace
