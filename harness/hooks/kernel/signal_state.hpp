// A thread's mask and pending signals. The kernel cannot keep them, since all fibers are one thread
// to it, and it would run a handler at once on a thread that the scheduler has stopped.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <optional>
#include <span>

namespace refrace {

using SignalSet = std::uint64_t;

constexpr SignalSet only(int signal) { return SignalSet{1} << (signal - 1); }

inline SignalSet set_of(const sigset_t& set) { return set.__val[0]; }
inline sigset_t as_sigset(SignalSet set) { return {{set}}; }

struct Signal {
  int number = 0;
  int code = SI_TKILL;
  sigval value{};
};

// Its address is the key of the edge from a sender to whoever takes the signal.
class PendingSignals {
 public:
  // Only real-time signals queue. Returns false if there is no room.
  bool add(const Signal& signal) {
    if (signal.number < SIGRTMIN && (numbers() & only(signal.number)) != 0) return true;
    if (count_ == signals_.size()) return false;
    signals_[count_++] = signal;
    return true;
  }

  // The lowest number first, as Linux has it.
  std::optional<Signal> take(SignalSet wanted) {
    const SignalSet found = numbers() & wanted;
    if (found == 0) return std::nullopt;
    const auto taken = std::ranges::find(signals_, __builtin_ctzll(found) + 1, &Signal::number);
    const Signal signal = *taken;
    std::shift_left(taken, signals_.begin() + count_--, 1);
    return signal;
  }

  SignalSet numbers() const {
    SignalSet set = 0;
    for (const Signal& signal : std::span(signals_).first(count_)) set |= only(signal.number);
    return set;
  }

 private:
  std::array<Signal, 64> signals_{};
  std::uint32_t count_ = 0;
};

struct SignalState {
  PendingSignals pending;
  std::optional<SignalSet> own_mask;
  std::optional<SignalSet> mask_outside_handlers;  // while one runs
  SignalSet awaited = 0;                           // in sigwait()
  bool handler_restarts = false;
  bool is_lent = false;  // another thread is running its handlers

  // Until the thread changes it, that of the thread which started it.
  SignalSet& mask();
};

SignalState& own_signals();
SignalState& signals_of(pthread_t thread);
// Those that were sent to the process, and that no thread has taken.
PendingSignals& process_signals();

// From the calling thread's, and else from those of the process.
std::optional<Signal> take_signal(SignalSet wanted);
siginfo_t info_of(const Signal& signal);

// Runs the handlers of all that the calling thread does not block. Returns whether there was any.
bool run_handlers();
bool is_ignored(int signal);

}  // namespace refrace
