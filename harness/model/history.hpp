// What one execution did, in the order in which it happened. It is plain data of a fixed size, so
// that it can live in memory that outlasts a crashed worker.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "program/program.hpp"
#include "program/result_value.hpp"

namespace refrace {

inline constexpr std::uint32_t kMaxObjects = 4096;

// One run of one operation.
struct Call {
  // For `index`: the harness ran this of its own accord, or as part of a bulk operation.
  static constexpr std::uint16_t kImplicit = 0xffff;

  OpCode code = 0;
  ThreadId thread = 0;
  bool finished = false;
  std::uint8_t aliases = 0;  // a bit for each operand that was an alias when the call began
  bool gives_alias = false;
  std::uint16_t block = 0;
  std::uint16_t index = kImplicit;
  std::uint32_t id = 0;  // its place in History::calls
  // As in Op, so that a report can show an implicit call.
  std::array<std::uint32_t, kMaxOperands> written{};
  // The same, but a handle stands as the object that it named when the call began.
  std::array<std::uint32_t, kMaxOperands> arguments{};
  std::int64_t result = 0;
  std::int64_t detail = 0;  // the family's own; set it before the call ends

  ObjectId object() const { return static_cast<ObjectId>(result); }
  bool is_alias(std::size_t operand) const { return (aliases >> operand & 1) != 0; }
};

struct Event {
  enum class Kind : std::uint8_t {
    Begin,  // of call `subject`
    End,
    Born,   // object `subject`
    Dying,  // its destructor starts
    Died,   // and ends
  };
  Kind kind;
  ThreadId thread;
  std::uint32_t subject;
};

struct History {
  static constexpr std::uint32_t kMaxCalls = 8192;
  static constexpr std::uint32_t kMaxEvents = 2 * kMaxCalls + 3 * kMaxObjects;

  std::uint32_t call_count = 0;
  std::uint32_t event_count = 0;
  bool overflowed = false;
  std::array<Call, kMaxCalls> calls;
  std::array<Event, kMaxEvents> events;
  ResultTexts texts;

  void clear() {
    texts.clear();
    call_count = event_count = 0;
    overflowed = false;
  }

  void add(Event event) {
    overflowed |= event_count == kMaxEvents;
    if (!overflowed) append(events, event_count, event);
  }

  void begin(Call& call) {
    overflowed |= call_count == kMaxCalls;
    if (overflowed) return;
    call.id = call_count;
    append(calls, call_count, call);
    add({Event::Kind::Begin, call.thread, call.id});
  }

  void end(Call& call) {
    call.finished = true;
    if (overflowed) return;
    // Part by part: a wide copy of what was just written in narrow pieces stalls the processor.
    Call& recorded = calls[call.id];
    recorded.arguments = call.arguments;
    recorded.result = call.result;
    recorded.detail = call.detail;
    recorded.gives_alias = call.gives_alias;
    recorded.finished = true;
    add({Event::Kind::End, call.thread, call.id});
  }

  std::span<const Call> recorded_calls() const { return {calls.data(), call_count}; }
  std::span<const Event> recorded_events() const { return {events.data(), event_count}; }

 private:
  // Another thread may end the process at any instruction, and the count must cover no stale entry.
  template <class Entries, class Entry>
  static void append(Entries& entries, std::uint32_t& count, const Entry& entry) {
    entries[count] = entry;
    // Release, for the compiler only: the driver reads once the process is gone.
    std::atomic_signal_fence(std::memory_order_release);
    ++count;
  }
};

}  // namespace refrace
