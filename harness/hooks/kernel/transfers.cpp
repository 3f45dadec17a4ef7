// Reading and writing descriptors. A write happens before each later read of its pipe, socket,
// eventfd or file.
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <span>

#include "hooks/edges.hpp"
#include "hooks/kernel/descriptors.hpp"
#include "hooks/kernel/randomness.hpp"
#include "hooks/kernel/system_call.hpp"
#include "hooks/named_hook.hpp"

REFRACE_NEXT(read);
REFRACE_NEXT(write);
REFRACE_NEXT(readv);
REFRACE_NEXT(writev);
REFRACE_NEXT(recvfrom);
REFRACE_NEXT(sendto);
REFRACE_NEXT(close);

namespace refrace {
namespace {

enum class Way : std::uint8_t { In, Out };

using Buffers = std::span<const iovec>;

struct Request {
  int descriptor;
  Way way;
  Buffers buffers;
  int flags;  // of send() and recv()
  void* pc;
};

class Transfer {
 public:
  Transfer(Scheduler& scheduler, const Descriptor& descriptor, const Request& request)
      : scheduler_(scheduler),
        descriptor_(descriptor),
        request_(request),
        status_(real_system_call(SYS_fcntl, request.descriptor, F_GETFL)),
        blocks_(descriptor.can_block() && (status_ & O_NONBLOCK) == 0 &&
                (request.flags & MSG_DONTWAIT) == 0) {}

  // `call` is the one that the target made.
  template <class Call>
  ssize_t run(Call call) {
    ssize_t done = when_ready(call);
    if (done >= 0) note(request_.buffers, done);
    if (done <= 0 || !must_be_whole()) return done;
    std::size_t skipped = done;
    for (const iovec& buffer : request_.buffers) {
      std::size_t offset = std::min(skipped, buffer.iov_len);
      skipped -= offset;
      while (offset < buffer.iov_len) {
        const iovec rest{static_cast<char*>(buffer.iov_base) + offset, buffer.iov_len - offset};
        const ssize_t more = when_ready([&] { return move(rest); });
        if (more <= 0) return done;
        note({&rest, 1}, more);
        offset += more;
        done += more;
      }
    }
    return done;
  }

 private:
  bool sends() const { return request_.way == Way::Out; }

  template <class T>
  T socket_option(int name) const {
    T value{};
    socklen_t size = sizeof value;
    if (descriptor_.kind() == Descriptor::Kind::Socket) {
      getsockopt(request_.descriptor, SOL_SOCKET, name, &value, &size);
    }
    return value;
  }

  bool must_be_whole() const {
    if (!blocks_ || descriptor_.kind() == Descriptor::Kind::Event) return false;
    return sends() || ((request_.flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
                       socket_option<int>(SO_TYPE) == SOCK_STREAM);
  }

  ssize_t move(const iovec& part) const {
    const int number = request_.descriptor;
    if (descriptor_.kind() != Descriptor::Kind::Socket) {
      return next_write()(number, part.iov_base, part.iov_len);
    }
    return sends() ? next_sendto()(number, part.iov_base, part.iov_len, request_.flags, nullptr, 0)
                   : next_recvfrom()(number, part.iov_base, part.iov_len, request_.flags, nullptr,
                                     nullptr);
  }

  Nanoseconds deadline() const {
    const auto limit = socket_option<timeval>(sends() ? SO_SNDTIMEO : SO_RCVTIMEO);
    const Nanoseconds duration = to_nanoseconds({limit.tv_sec, limit.tv_usec * kMicrosecond});
    return duration == 0 ? kNever : deadline_after(duration);
  }

  // No other thread runs meanwhile, so none sees the flag.
  template <class Call>
  ssize_t without_blocking(Call call) const {
    fire_timers();
    if (!blocks_) return call();
    real_system_call(SYS_fcntl, request_.descriptor, F_SETFL, status_ | O_NONBLOCK);
    const ssize_t result = call();
    real_system_call(SYS_fcntl, request_.descriptor, F_SETFL, status_);
    return result;
  }

  template <class Call>
  ssize_t when_ready(Call call) const {
    for (std::optional<Nanoseconds> until;;) {
      const ssize_t result = without_blocking(call);
      if (result >= 0 || errno != EAGAIN) return result;
      scheduler_.observe({.act = Act::Poll, .address = key(), .pc = request_.pc});
      if (!blocks_) return failed(EAGAIN);
      if (!until) until = deadline();
      const Woken woken = await_descriptors(*until, request_.pc);
      if (woken == Woken::TimedOut) return failed(EAGAIN);
      if (woken == Woken::Interrupted && !restarts_after_signal(*until != kNever)) {
        return failed(EINTR);
      }
    }
  }

  const void* key() const { return sends() ? descriptor_.outgoing() : descriptor_.incoming(); }

  void note(Buffers buffers, std::size_t size) const {
    if (!sends()) announce_acquire(key());
    for (const iovec& buffer : buffers) {
      const std::size_t used = std::min(size, buffer.iov_len);
      if (used != 0) scheduler_.memory().plain(buffer.iov_base, used, !sends(), request_.pc);
      size -= used;
    }
    if (sends()) {
      announce_release(key());
      announce_release(key_of_all_writes());
    }
    if (!descriptor_.can_block()) return;
    descriptors_changed(scheduler_);
    scheduler_.observe(
        {.act = sends() ? Act::Send : Act::Receive, .address = key(), .pc = request_.pc});
  }

  Scheduler& scheduler_;
  const Descriptor& descriptor_;
  const Request& request_;
  long status_;
  bool blocks_;
};

ssize_t read_randomly(Buffers buffers) {
  std::size_t size = 0;
  for (const iovec& buffer : buffers) {
    fill_randomly(*seeded_random(), buffer.iov_base, buffer.iov_len);
    size += buffer.iov_len;
  }
  return static_cast<ssize_t>(size);
}

template <class Call>
ssize_t transfer(const Request& request, Call call) {
  if (!keeps_virtual_time()) return call();
  const Descriptor descriptor(request.descriptor);
  if (descriptor.kind() == Descriptor::Kind::Random) {
    return request.way == Way::In ? read_randomly(request.buffers) : call();
  }
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || descriptor.kind() == Descriptor::Kind::Other) return call();
  if (descriptor.can_block()) before_synchronising();
  return Transfer(*scheduler, descriptor, request).run(call);
}

ssize_t read_from(int descriptor, void* bytes, std::size_t size, void* pc) {
  const iovec buffer{bytes, size};
  return transfer({descriptor, Way::In, {&buffer, 1}, 0, pc},
                  [&] { return next_read()(descriptor, bytes, size); });
}

ssize_t write_to(int descriptor, const void* bytes, std::size_t size, void* pc) {
  const iovec buffer{const_cast<void*>(bytes), size};
  return transfer({descriptor, Way::Out, {&buffer, 1}, 0, pc},
                  [&] { return next_write()(descriptor, bytes, size); });
}

ssize_t transfer_vector(int descriptor, Way way, const iovec* buffers, int count, void* pc) {
  return transfer({descriptor, way, Buffers(buffers, std::max(count, 0)), 0, pc}, [&] {
    return (way == Way::In ? next_readv() : next_writev())(descriptor, buffers, count);
  });
}

// What comes before it happens before a read finds the end of the data, or accept() the connection.
template <class Call>
int change_connection(int number, void* pc, Call call) {
  if (current_scheduler() == nullptr) return call();
  const Descriptor descriptor(number);
  if (!descriptor.can_block()) return call();
  Scheduler& scheduler = *before_synchronising();
  if (call() != 0) return -1;
  announce_release(descriptor.outgoing());
  announce_release(key_of_all_writes());
  descriptors_changed(scheduler);
  scheduler.observe({.act = Act::Send, .address = descriptor.outgoing(), .pc = pc});
  return 0;
}

int close_descriptor(int descriptor, void* pc) {
  return change_connection(descriptor, pc, [&] {
    if (keeps_virtual_time()) forget_timer(descriptor);
    return next_close()(descriptor);
  });
}

}  // namespace

std::optional<long> emulate_descriptor_call(const SystemCall& call) {
  if (current_scheduler() == nullptr) return std::nullopt;
  switch (call.number) {
    case SYS_read:
      return read_from(call.integer(0), call.pointer<void>(1), call.size(2), call.pc);
    case SYS_write:
      return write_to(call.integer(0), call.pointer<void>(1), call.size(2), call.pc);
    case SYS_readv:
    case SYS_writev:
      return transfer_vector(call.integer(0), call.number == SYS_readv ? Way::In : Way::Out,
                             call.pointer<iovec>(1), call.integer(2), call.pc);
    case SYS_close:
      return close_descriptor(call.integer(0), call.pc);
    default:
      return std::nullopt;
  }
}

// clang-format off
REFRACE_NAMED_HOOK(ssize_t, read, (int descriptor, void* bytes, size_t size)) {
  return read_from(descriptor, bytes, size, REFRACE_CALLER);
}

REFRACE_NAMED_HOOK(ssize_t, __read_chk, (int descriptor, void* bytes, size_t size, size_t room)) {
  return size <= room ? read_from(descriptor, bytes, size, REFRACE_CALLER)
                      : REFRACE_REAL(__read_chk)(descriptor, bytes, size, room);
}

REFRACE_NAMED_HOOK(ssize_t, write, (int descriptor, const void* bytes, size_t size)) {
  return write_to(descriptor, bytes, size, REFRACE_CALLER);
}

REFRACE_NAMED_HOOK(ssize_t, readv, (int descriptor, const iovec* buffers, int count)) {
  return transfer_vector(descriptor, Way::In, buffers, count, REFRACE_CALLER);
}

REFRACE_NAMED_HOOK(ssize_t, writev, (int descriptor, const iovec* buffers, int count)) {
  return transfer_vector(descriptor, Way::Out, buffers, count, REFRACE_CALLER);
}

REFRACE_NAMED_HOOK(int, eventfd_read, (int descriptor, std::uint64_t* value)) {
  return read_from(descriptor, value, sizeof *value, REFRACE_CALLER) == sizeof *value ? 0 : -1;
}

REFRACE_NAMED_HOOK(int, eventfd_write, (int descriptor, std::uint64_t value)) {
  return write_to(descriptor, &value, sizeof value, REFRACE_CALLER) == sizeof value ? 0 : -1;
}

REFRACE_NAMED_HOOK(ssize_t, recv, (int socket, void* bytes, size_t size, int flags)) {
  const iovec buffer{bytes, size};
  return transfer({socket, Way::In, {&buffer, 1}, flags, REFRACE_CALLER},
                  [&] { return REFRACE_REAL(recv)(socket, bytes, size, flags); });
}

REFRACE_NAMED_HOOK(ssize_t, recvfrom, (int socket, void* bytes, size_t size, int flags,
                                       sockaddr* from, socklen_t* length)) {
  const iovec buffer{bytes, size};
  return transfer({socket, Way::In, {&buffer, 1}, flags, REFRACE_CALLER},
                  [&] { return next_recvfrom()(socket, bytes, size, flags, from, length); });
}

REFRACE_NAMED_HOOK(ssize_t, recvmsg, (int socket, msghdr* message, int flags)) {
  return transfer({socket, Way::In, {message->msg_iov, message->msg_iovlen}, flags, REFRACE_CALLER},
                  [&] { return REFRACE_REAL(recvmsg)(socket, message, flags); });
}

REFRACE_NAMED_HOOK(ssize_t, send, (int socket, const void* bytes, size_t size, int flags)) {
  const iovec buffer{const_cast<void*>(bytes), size};
  return transfer({socket, Way::Out, {&buffer, 1}, flags, REFRACE_CALLER},
                  [&] { return REFRACE_REAL(send)(socket, bytes, size, flags); });
}

REFRACE_NAMED_HOOK(ssize_t, sendto, (int socket, const void* bytes, size_t size, int flags,
                                     const sockaddr* to, socklen_t length)) {
  const iovec buffer{const_cast<void*>(bytes), size};
  return transfer({socket, Way::Out, {&buffer, 1}, flags, REFRACE_CALLER},
                  [&] { return next_sendto()(socket, bytes, size, flags, to, length); });
}

REFRACE_NAMED_HOOK(ssize_t, sendmsg, (int socket, const msghdr* message, int flags)) {
  return transfer({socket, Way::Out, {message->msg_iov, message->msg_iovlen}, flags, REFRACE_CALLER},
                  [&] { return REFRACE_REAL(sendmsg)(socket, message, flags); });
}

REFRACE_NAMED_HOOK(int, accept, (int socket, sockaddr* from, socklen_t* length)) {
  return static_cast<int>(transfer({socket, Way::In, {}, 0, REFRACE_CALLER},
                                   [&] { return REFRACE_REAL(accept)(socket, from, length); }));
}

REFRACE_NAMED_HOOK(int, accept4, (int socket, sockaddr* from, socklen_t* length, int flags)) {
  return static_cast<int>(transfer({socket, Way::In, {}, 0, REFRACE_CALLER}, [&] {
    return REFRACE_REAL(accept4)(socket, from, length, flags);
  }));
}

REFRACE_NAMED_HOOK(int, connect, (int socket, const sockaddr* to, socklen_t length)) {
  return change_connection(socket, REFRACE_CALLER,
                           [&] { return REFRACE_REAL(connect)(socket, to, length); });
}

REFRACE_NAMED_HOOK(int, shutdown, (int socket, int how)) {
  return change_connection(socket, REFRACE_CALLER,
                           [&] { return REFRACE_REAL(shutdown)(socket, how); });
}

REFRACE_NAMED_HOOK(int, close, (int descriptor)) {
  return close_descriptor(descriptor, REFRACE_CALLER);
}

REFRACE_NAMED_HOOK(int, socketpair, (int domain, int type, int protocol, int* ends)) {
  const int result = REFRACE_REAL(socketpair)(domain, type, protocol, ends);
  if (result == 0 && keeps_virtual_time()) Descriptor::join(Descriptor(ends[0]), Descriptor(ends[1]));
  return result;
}
// clang-format on

}  // namespace refrace
