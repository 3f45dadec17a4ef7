// What the runtime's families share.
#pragma once

#include "families/slots.hpp"
#include "runtime_families/calls.hpp"

namespace refrace::runtime {

using calls::Ref;

// A table of calls.hpp, by the name under which an adapter declares it.
template <class Calls>
class Capability {
 public:
  constexpr explicit Capability(std::string_view name) : name_(name), table_(name) {}

  const Calls* operator->() const { return table_(); }
  std::vector<std::string_view> needed() const { return {name_}; }

 private:
  std::string_view name_;
  Primitive<const Calls*()> table_;
};

inline constinit const Capability<calls::Objects> kObjects("objects");
inline constinit const Capability<calls::Pools> kPools("pools");
inline constinit const Capability<calls::Policies> kPolicies("policies");

// For OpInfo::result_words: the names of calls::Outcome, and then these.
std::vector<std::string_view> failures(std::vector<std::string_view> more = {});

// The pointer in a strong handle.
Ref borrow(Action& action, std::size_t operand);
// The same for a Consumed one, at +1.
Ref take(Action& action, std::size_t operand);
// Puts a +1 pointer in the Result handle.
ObjectId yield(Action& action, Ref owned);
// The live object that this points to.
ObjectId identify(Action& action, Ref ref);
// The latest object that is or was there.
ObjectId last_object_at(Execution& execution, Ref ref);
bool is_immortal(Execution& execution, ObjectId object);

struct NewObject {
  ObjectId id;
  std::uint64_t token;
};
// For `applies`, in an operation that makes objects beyond its own.
bool has_room_for(Action& action, std::uint32_t objects);
inline bool has_room(Action& action) { return has_room_for(action, 1); }
NewObject new_object(Action& action);

// Records a call that no program has, whose operands are numbers.
template <class Body>
void record_internal(Execution& execution, OpCode code,
                     const std::array<std::uint32_t, kMaxOperands>& arguments, Body body) {
  const ThreadId thread = Execution::current_thread();
  Call call{.code = code,
            .thread = thread,
            .block = thread,
            .written = arguments,
            .arguments = arguments};
  execution.record(call, [&] {
    body();
    return 0;
  });
}
OpCode add_internal_op(std::string_view name, std::size_t numbers, Steps steps);

// The row that ends a cell of this kind.
Row destroys_cell(std::string_view kind, std::int64_t (*perform)(Action&) = destroy_first);

inline Objection require(bool holds, Objection otherwise) { return holds ? nullptr : otherwise; }
inline constexpr Objection kNotAsSpecified = "{call} gave {result}, against the runtime's rules";
// For an operation that puts the one right result in its call's `detail`.
inline Objection gives_detail(Model& /*model*/, const Call& call) {
  return require(call.result == call.detail, kNotAsSpecified);
}

// By object: an immortal's calls::Form plus 1.
inline constexpr Table kImmortalForm("form of an immortal");

}  // namespace refrace::runtime
