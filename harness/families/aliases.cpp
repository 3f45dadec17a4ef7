// Owners of an object that point elsewhere in it, and so are other values to a slot.
#include "families/common.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(Destination, const void*)> kAlias("alias");
constinit const Primitive<const void*(const void*)> kValueOf("value_of");

// A handle is known for an alias by where it points, however it was come by.
std::int64_t alias(Action& action) {
  const void* const source = kValueOf(action.storage(1));
  kAlias(action.destination(), action.storage(1));
  const void* const value = kValueOf(action.storage(0));
  if (value != nullptr) {
    const Execution::Lock lock(action.execution());
    const void* const earlier =
        std::exchange(action.execution().ledger()[action.argument(1)].alias, value);
    if (value == source) {
      action.fail(FindingKind::WrongResult,
                  "{call} gave a handle that points where its source does");
    }
    if (earlier != nullptr && earlier != value) {
      action.fail(FindingKind::WrongResult,
                  "{call} gave a handle that points elsewhere than an earlier alias of its object");
    }
  }
  return action.yield_strong();
}

const Family kAliases({}, {{{.name = "alias",
                             .operands = {result(kStrong), reads(kStrong)},
                             .yields = Yields::Object,
                             .needs = {"alias"}},
                            alias,
                            {.at_end =
                                 [](Model& model, const Call& call) {
                                   return acquire_exactly(model, call, call.arguments[1]);
                                 }},
                            [](Action& action) { return !action.call().is_alias(1); }}});

}  // namespace
}  // namespace refrace
