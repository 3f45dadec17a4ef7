// Objects that counting ignores. They sit in strong handles, so every other operation meets them.
// The model gives each one owner more than it has, until the execution is over.
//
// This is also where an execution is wound up: what thread 0's pools and the immortals still own
// goes, and then the immortals do.
#include "runtime_families/policies.hpp"
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Form;

constinit const Capability<calls::Immortals> kCalls("immortals");

struct Immortal {
  ObjectId object;
  Ref ref;
};
std::vector<Immortal> immortals;
std::array<bool, 2> class_side_taken;

// There is one class and its metaclass, and each stands for one object in an execution.
bool form_is_free(Action& action) {
  const auto form = static_cast<Form>(action.argument(1));
  if (form < Form::Class) return true;
  action.execution().runner().consult_shared_records();
  const Execution::Lock lock(action.execution());
  return !std::exchange(class_side_taken[form == Form::Class ? 0 : 1], true);
}

std::int64_t make(Action& action) {
  const auto form = static_cast<Form>(action.argument(1));
  const NewObject made = new_object(action);
  Ref ref = kCalls->make(form, made.token);
  {
    const Execution::Lock lock(action.execution());
    action.execution().ledger()[made.id].immortal = true;
    immortals.push_back({made.id, ref});
  }
  return yield(action, ref);
}

Objection make_step(Model& model, const Call& call) {
  model.state.set(kImmortalForm(call.object()), call.arguments[1] + 1);
  model.add_inexact(call.object(), 1);
  return model.acquire(call.object(), 2);
}

Objection is_immortal_step(Model& model, const Call& call) {
  const bool immortal = model.state.get(kImmortalForm(call.arguments[0])) != 0;
  return require(immortal == (call.result != 0), kNotAsSpecified);
}

const OpCode kDrain = add_internal_op("drain_main_thread", 0, {});
const OpCode kStrip = add_internal_op("strip_immortal", 1, {.at_begin = remove_all_step});
const OpCode kDispose = add_internal_op("dispose_immortal", 1, {.at_begin = release_first});

std::uint32_t scripts_to_come(Execution& execution) {
  std::uint32_t count = 0;
  for (std::uint32_t script = 1; script <= execution.program().scripts(); ++script) {
    count += execution.ledger().has_live_object(script) ? 1 : 0;
  }
  return count;
}

void wind_up(Execution& execution) {
  // A script that this sets off may autorelease, associate, or make another immortal.
  for (bool again = true; again;) {
    const std::uint32_t before = scripts_to_come(execution);
    if (PoolShadow::in_use()) {
      record_internal(execution, kDrain, {}, [] { PoolShadow::drain_at_exit(false); });
    }
    for (std::size_t i = 0; i < immortals.size(); ++i) {
      const Immortal immortal = immortals[i];
      record_internal(execution, kStrip, {immortal.object, general_keys(execution.program())},
                      [&] { kPolicies->remove_all(immortal.ref); });
    }
    again = scripts_to_come(execution) != before;
  }
  // An object that has leaked may still name an immortal, and is the thing to report.
  if (immortals.empty() || execution.ledger().first_survivor() == 0) {
    for (const Immortal& immortal : immortals) {
      record_internal(execution, kDispose, {immortal.object},
                      [&] { kCalls->dispose(immortal.ref); });
    }
  }
  immortals.clear();
  class_side_taken = {};
}

const Family kFamily({},
                     {
                         {{.name = "make_immortal",
                           .operands = {result(kStrong),
                                        one_of({"instance", "tagged", "class", "metaclass"})},
                           .yields = Yields::Object,
                           .needs = kCalls.needed(),
                           .weight = 1,
                           .creates_object = true},
                          make,
                          {.at_end = make_step},
                          form_is_free},
                         {{.name = "is_immortal",
                           .operands = {reads(kStrong)},
                           .yields = Yields::Boolean,
                           .needs = kCalls.needed(),
                           .weight = 2},
                          [](Action& action) -> std::int64_t {
                            return kCalls->is_immortal(borrow(action, 0)) ? 1 : 0;
                          },
                          {.at_end = is_immortal_step}},
                     },
                     {.finishing = wind_up});

}  // namespace
}  // namespace refrace::runtime
