#include "store_buffers.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <unordered_set>

namespace refrace::test {
namespace {

// Plain bytes, so that states are quick to copy and compare.
struct Processor {
  static constexpr std::size_t kMostInstructions = 4;

  std::uint8_t done;
  std::uint8_t queued;
  std::uint8_t queued_at[kMostInstructions];
  std::uint8_t queued_value[kMostInstructions];
  std::uint8_t reads;
  std::uint8_t seen[kMostInstructions];
};

struct Computer {
  std::uint8_t memory[kLocations];
  Processor processors[4];
};

void drain_one(Computer& computer, Processor& processor) {
  computer.memory[processor.queued_at[0]] = processor.queued_value[0];
  --processor.queued;
  for (std::uint8_t* queue : {processor.queued_at, processor.queued_value}) {
    std::memmove(queue, queue + 1, processor.queued);
    queue[processor.queued] = 0;
  }
}

// Returns false if the instruction must wait for the queue to drain.
bool execute(Computer& computer, Processor& processor, const Instruction& instruction) {
  using Kind = Instruction::Kind;
  std::uint8_t& word = computer.memory[instruction.location];
  ++processor.done;
  if (instruction.kind == Kind::Store) {
    processor.queued_at[processor.queued] = instruction.location;
    processor.queued_value[processor.queued++] = instruction.value;
    return true;
  }
  if (instruction.kind != Kind::Load && processor.queued != 0) return false;
  if (instruction.kind == Kind::Fence) return true;
  std::uint8_t& seen = processor.seen[processor.reads++] = word;
  for (std::size_t i = 0; i < processor.queued; ++i) {
    if (processor.queued_at[i] == instruction.location) seen = processor.queued_value[i];
  }
  if (instruction.kind == Kind::Exchange ||
      (instruction.kind == Kind::Cas && seen == instruction.expected)) {
    word = instruction.value;
  }
  return true;
}

}  // namespace

std::set<Values> outcomes_on_store_buffers(const Litmus& litmus) {
  std::set<Values> outcomes;
  std::unordered_set<std::string> visited;
  for (std::vector<Computer> pending(1); !pending.empty();) {
    const Computer state = pending.back();
    pending.pop_back();
    if (!visited.emplace(reinterpret_cast<const char*>(&state), sizeof state).second) continue;
    const std::size_t before = pending.size();
    for (std::size_t t = 0; t < litmus.size(); ++t) {
      if (Computer next = state; state.processors[t].queued != 0) {
        drain_one(next, next.processors[t]);
        pending.push_back(next);
      }
      const std::size_t done = state.processors[t].done;
      if (Computer next = state;
          done < litmus[t].size() && execute(next, next.processors[t], litmus[t][done])) {
        pending.push_back(next);
      }
    }
    if (pending.size() != before) continue;
    Values values;
    for (const Processor& processor : state.processors) {
      values.insert(values.end(), processor.seen, processor.seen + processor.reads);
    }
    values.insert(values.end(), state.memory, state.memory + kLocations);
    outcomes.insert(values);
  }
  return outcomes;
}

}  // namespace refrace::test
