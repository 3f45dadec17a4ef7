// Pipes, socket pairs and eventfds.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>

#include "fixture.hpp"

namespace refrace::test {
namespace {

class Descriptors : public Primitives {
 protected:
  Descriptors() {
    before = [&] { ASSERT_EQ(pipe(ends.data()), 0); };
    finish = [&] { close(ends[0]), close(ends[1]); };
  }

  void use_sockets() {
    before = [&] {
      const Unscheduled as_in_a_constructor;
      socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    };
  }

  const Body put = [&] {
    const std::uint64_t one = 1;
    EXPECT_EQ(write(ends[1], &one, sizeof one), 8);
  };
  const Body get = [&] {
    std::uint64_t value = 0;
    note_result(read(ends[0], &value, sizeof value));
  };

  std::array<int, 2> ends{};
};

TEST_F(Descriptors, AReadWaitsForAWriteAndIsOrderedAfterIt) {
  const auto check = [&] {
    const Body reader = [&] { get(), read_data(); };
    EXPECT_EQ(outcomes({reader, [&] { write_data(), put(); }}), Outcomes{"8"});
    EXPECT_EQ(outcomes({reader, [&] { put(), write_data(); }}), Outcomes{"8 race"});
  };
  check();
  use_sockets();
  check();
  before = [&] { ends[1] = dup(ends[0] = eventfd(0, 0)); };
  check();
}

TEST_F(Descriptors, TheTwoWaysOfASocketPairAreApart) {
  use_sockets();
  EXPECT_EQ(outcomes({[&] { write_data(), send(ends[0], "x", 1, 0); },
                      [&] { let_others_block(), put(), get(), read_data(); }}),
            Outcomes{"8 race"});
}

TEST_F(Descriptors, EveryWayToPollWaitsForAWrite) {
  const std::vector<std::function<int()>> waits = {
      [&] {
        pollfd entry{ends[0], POLLIN, 0};
        return poll(&entry, 1, -1);
      },
      [&] {
        fd_set set;
        FD_ZERO(&set);
        FD_SET(ends[0], &set);
        return select(ends[0] + 1, &set, nullptr, nullptr, nullptr);
      },
      [&] {
        const int epoll = epoll_create1(0);
        epoll_event event{EPOLLIN | EPOLLET, {}};
        epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event);
        const int ready = epoll_wait(epoll, &event, 1, -1);
        return close(epoll), ready;
      }};
  for (const auto& wait : waits) {
    EXPECT_EQ(outcomes({[&] { note_result(wait()), read_data(); }, [&] { write_data(), put(); }}),
              Outcomes{"1"});
  }
}

TEST_F(Descriptors, AReadEndsAtACloseOrATimeoutAndOtherwiseIsADeadlock) {
  EXPECT_DEATH(outcomes({get}), "deadlock");
  EXPECT_EQ(outcomes({[&] { fcntl(ends[0], F_SETFL, O_NONBLOCK), get(); }}), Outcomes{"EAGAIN"});
  EXPECT_EQ(outcomes({[&] { get(), read_data(); },
                      [&] { write_data(), close(std::exchange(ends[1], -1)); }}),
            Outcomes{"0"});
  use_sockets();
  const timeval hour{3600, 0};
  EXPECT_EQ(
      outcomes({[&] { setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &hour, sizeof hour), get(); }}),
      Outcomes{"EAGAIN"});
}

TEST_F(Descriptors, AWriteThatDoesNotFitWaitsForRoom) {
  bounds.preemptions = 0;
  std::vector<char> out(200'000), in(out.size());
  EXPECT_EQ(outcomes({[&] { note_result(write(ends[1], out.data(), out.size())); },
                      [&] {
                        for (std::size_t got = 0; got < in.size();) {
                          got += read(ends[0], in.data(), in.size());
                        }
                      }}),
            Outcomes{"200000"});
  use_sockets();
  EXPECT_EQ(outcomes({[&] { note_result(recv(ends[0], in.data(), 16, MSG_WAITALL)); },
                      [&] { put(), sleep(1), put(); }}),
            Outcomes{"16"});
}

}  // namespace
}  // namespace refrace::test
