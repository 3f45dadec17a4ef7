// Associations under each of the six policies.
//
// Their keys are apart from those of the general operations, whose get retains whatever it finds
// and so must never meet a dangling value.
#include "runtime_families/policies.hpp"

#include <algorithm>

#include "families/associations.hpp"
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Copy;

constexpr std::uint32_t kKeys = 4;
// The bits that `assign_bits` stores. They are no object's.
constexpr std::uintptr_t kBits = 1223;
constexpr std::int64_t kGaveBits = -1;

enum class Holds : std::uint8_t { Nothing, Address, Bits, Strong, Weak };

struct Policy {
  std::string_view word;
  std::uint32_t number;
  Holds holds;
  bool get_autoreleases = false;
  std::optional<Copy::Kind> copy = std::nullopt;
  calls::Outcome outcome = calls::kOk;
};

constexpr Policy kPolicyWords[] = {
    {"assign", 0, Holds::Address},
    {"retain_nonatomic", 1, Holds::Strong},
    {"copy_nonatomic", 3, Holds::Strong, false, Copy::Fresh},
    {"retain", 01401, Holds::Strong, true},
    {"copy", 01403, Holds::Strong, true, Copy::Fresh},
    {"weak", 01404, Holds::Weak, true},
    {"nil", 0, Holds::Nothing},
    {"assign_bits", 0, Holds::Bits},
    {"copy_nil", 01403, Holds::Nothing, false, Copy::Nil},
    {"copy_throws", 01403, Holds::Nothing, false, Copy::Throws, calls::kThrew},
    {"unknown", 2, Holds::Nothing, false, std::nullopt, calls::kBadPolicy},
};

Operand policy_word() {
  std::vector<std::string_view> words;
  for (const Policy& policy : kPolicyWords) words.push_back(policy.word);
  return one_of(std::move(words));
}

// By owner and key. A value that nothing keeps alive can only be told by its payload's address.
constexpr Table kPolicyOf("policy of an association, plus 1");
constexpr Table kValue("value of an association");
constexpr Table kAddress("address of an association's value");

const void* own_key(std::uint32_t key) {
  static constinit std::array<char, kKeys> addresses{};
  return key == 0 ? nullptr : &addresses[key];
}

// Leaves the value that it stores as argument 2, and its address as the detail.
std::int64_t set(Action& action) {
  Call& call = action.call();
  const Policy& policy = kPolicyWords[action.argument(3)];
  Ref value = borrow(action, 2);
  if (policy.holds == Holds::Bits) value = reinterpret_cast<Ref>(kBits);
  if (policy.holds == Holds::Nothing && policy.number == 0) value = nullptr;
  Copy copy{policy.copy.value_or(Copy::Nil), 0};
  if (policy.copy == Copy::Fresh) {
    const NewObject made = new_object(action);
    action.may_own(action.argument(0), made.id);
    call.arguments[2] = made.id;
    copy.token = made.token;
  }
  const calls::Outcome outcome =
      kPolicies->set(borrow(action, 0), own_key(action.argument(1)), value, policy.number, copy);
  const Execution::Lock lock(action.execution());
  call.detail =
      reinterpret_cast<std::int64_t>(action.execution().ledger()[call.arguments[2]].payload);
  return outcome;
}

bool may_associate(Action& action) {
  const Policy& policy = kPolicyWords[action.argument(3)];
  if (policy.copy) return has_room(action);
  return policy.holds != Holds::Strong || action.may_own(action.argument(0), action.argument(2));
}

// Leaves the address that it found as the detail, and whether that was autoreleased as argument 2.
std::int64_t peek(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  Ref found = kPolicies->get(borrow(action, 0), own_key(action.argument(1)));
  if (reinterpret_cast<std::uintptr_t>(found) == kBits) {
    shadow.absorb(0, nullptr);
    return kGaveBits;
  }
  const ObjectId object = last_object_at(action.execution(), found);
  action.call().detail = reinterpret_cast<std::int64_t>(kObjects->payload(found));
  action.call().arguments[2] = shadow.absorb(object, found) ? 1 : 0;
  return object;
}

std::int64_t remove_all(Action& action) {
  action.call().arguments[1] = general_keys(action.execution().program());
  kPolicies->remove_all(borrow(action, 0));
  return 0;
}

void add_reference(Model& model, ObjectId owner, std::uint32_t key, std::int64_t delta) {
  const std::int64_t policy = model.state.get(kPolicyOf(owner, key));
  if (policy == 0) return;
  const auto value = static_cast<ObjectId>(model.state.get(kValue(owner, key)));
  if (kPolicyWords[policy - 1].holds == Holds::Strong) model.add_link(owner, value, delta);
  if (kPolicyWords[policy - 1].holds == Holds::Weak) model.add_weak_link(owner, value, delta);
}

void remove_entry(Model& model, ObjectId owner, std::uint32_t key) {
  add_reference(model, owner, key, -1);
  for (const Table& table : {kPolicyOf, kValue, kAddress}) model.state.set(table(owner, key), 0);
}

Objection associate_step(Model& model, const Call& call) {
  const auto [owner, key, value, word] = call.arguments;
  const Policy& policy = kPolicyWords[word];
  if (call.result != policy.outcome) return kNotAsSpecified;
  if (policy.outcome != calls::kOk) return nullptr;
  if (model.dead(value)) return "{call} stored a value that had been seen dead";
  remove_entry(model, owner, key);
  if (policy.holds == Holds::Nothing) return nullptr;
  model.state.set(kPolicyOf(owner, key), word + 1);
  model.state.set(kValue(owner, key), value);
  model.state.set(kAddress(owner, key), call.detail);
  add_reference(model, owner, key, 1);
  return nullptr;
}

Objection peek_step(Model& model, const Call& call) {
  const ObjectId owner = call.arguments[0];
  const std::uint32_t key = call.arguments[1];
  const std::int64_t word = model.state.get(kPolicyOf(owner, key));
  const bool gave_nil = call.result == 0 && call.detail == 0;
  if (word == 0) return require(gave_nil, kNeverInCell);
  const Policy& policy = kPolicyWords[word - 1];
  const auto value = static_cast<ObjectId>(model.state.get(kValue(owner, key)));
  if (policy.holds == Holds::Bits) return require(call.result == kGaveBits, kNeverInCell);
  if (policy.holds == Holds::Weak && gave_nil) return upgrade_to(model, call, value);
  if (call.detail != model.state.get(kAddress(owner, key))) return kNeverInCell;
  if (policy.get_autoreleases && (call.object() != value || model.dead(value))) return kNeverInCell;
  const bool pools_it = policy.get_autoreleases && model.state.get(kImmortalForm(value)) == 0;
  return require(pools_it == (call.arguments[2] != 0),
                 "{call} did not autorelease as the policy says");
}

const Family kFamily({}, {
                             {{.name = "associate",
                               .operands = {reads(kStrong), number_up_to(kKeys - 1), reads(kStrong),
                                            policy_word()},
                               .needs = kPolicies.needed(),
                               .weight = 30,
                               .result_words = failures()},
                              set,
                              {.atomic = associate_step},
                              may_associate},
                             {{.name = "peek_associated",
                               .operands = {reads(kStrong), number_up_to(kKeys - 1)},
                               .yields = Yields::Object,
                               .needs = kPolicies.needed(),
                               .weight = 20,
                               .result_words = {"bits"}},
                              peek,
                              {.atomic = peek_step}},
                             {{.name = "remove_all_associated",
                               .operands = {reads(kStrong)},
                               .needs = {"policies", "set_associated"},
                               .weight = 6},
                              remove_all,
                              {.atomic = remove_all_step}},
                         });

}  // namespace

std::uint32_t general_keys(const Program& program) {
  std::uint32_t largest = 0;
  for (const Block& block : program.blocks) {
    for (const Op& op : block) {
      const OpInfo& info = op.info();
      if (std::ranges::count(info.needs, "set_associated") == 0) continue;
      for (std::size_t i = 0; i < info.operands.size(); ++i) {
        if (!info.operands[i].is_variable()) largest = std::max(largest, op.arguments[i]);
      }
    }
  }
  return largest + 1;
}

Objection remove_all_step(Model& model, const Call& call) {
  const ObjectId owner = call.arguments[0];
  for (std::uint32_t key = 0; key < kKeys; ++key) remove_entry(model, owner, key);
  for (std::uint32_t key = 0; key < call.arguments[1]; ++key) {
    if (model.state.get(kAssociated(owner, key)) != 0) associate(model, owner, key, 0);
  }
  return nullptr;
}

}  // namespace refrace::runtime
