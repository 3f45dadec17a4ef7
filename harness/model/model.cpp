#include "model/model.hpp"

#include <algorithm>

namespace refrace {
namespace {

constexpr Table kDirectOwners("direct owners");
constexpr Table kWeakReferences("weak references");
constexpr Table kLinks("links");
constexpr Table kWeakLinks("weak links");
constexpr Table kInexact("inexact references");
constexpr Table kLingers("lingers");
constexpr Table kLife("life");
enum Life : std::int64_t { kLive, kDead, kDestroyed };
constexpr Key kGuardsHeld = Table("guards held")(0);

Objection drop_consumed(Model& model, const Call& call) {
  const OpInfo& info = op_info(call.code);
  for (std::size_t i = 0; i < info.operands.size(); ++i) {
    const Operand& operand = info.operands[i];
    const bool is_result_too = info.has_result() && call.written[i] == call.written[0];
    if (operand.role == Role::Consumed && kind_info(operand.kind).hold == Hold::Strong &&
        !is_result_too) {
      model.release(call.arguments[i]);
    }
  }
  return nullptr;
}

Objection keep_result(Model& model, const Call& call) {
  const OpInfo& info = op_info(call.code);
  const Hold hold = info.has_result() ? kind_info(info.operands[0].kind).hold : Hold::None;
  const auto kept = static_cast<ObjectId>(call.detail);
  if (hold == Hold::Weak) model.add_weak(kept, 1);
  if (hold != Hold::Strong || model.acquire(kept) == nullptr) return nullptr;
  return "{call} threw bad_alloc, and kept a handle to an object that had been seen dead";
}

}  // namespace

constinit const Steps kStepsOfBadAlloc = {.at_begin = drop_consumed, .at_end = keep_result};

void Model::reset(const Traits& traits, std::size_t calls, std::size_t objects) {
  state.clear();
  traits_ = traits;
  overlapped_.assign(calls, 0);
  holders_.resize(objects + 1);
  for (auto& holders : holders_) holders.clear();
}

Objection Model::acquire(ObjectId object, std::int64_t count) {
  if (object == 0) return nullptr;
  if (dead(object)) return "{call} gave {result} after that object had been seen dead";
  state.add(kDirectOwners(object), count);
  return nullptr;
}

void Model::release(ObjectId object, std::int64_t count) {
  if (object != 0) state.add(kDirectOwners(object), -count);
}

void Model::add_weak(ObjectId object, std::int64_t delta) {
  if (object != 0) state.add(kWeakReferences(object), delta);
}

void Model::add_link(ObjectId holder, ObjectId object, std::int64_t delta) {
  if (object == 0) return;
  std::vector<ObjectId>& holders = holders_[object];
  if (std::ranges::find(holders, holder) == holders.end()) holders.push_back(holder);
  state.add(kLinks(object, holder), delta);
}

void Model::add_weak_link(ObjectId holder, ObjectId object, std::int64_t delta) {
  add_link(holder, object, 0);
  if (object != 0) state.add(kWeakLinks(object, holder), delta);
}

void Model::add_inexact(ObjectId object, std::int64_t delta) {
  if (object != 0) state.add(kInexact(object), delta);
}

void Model::linger(ObjectId object) {
  if (object != 0) state.set(kLingers(object), 1);
}

void Model::add_guards(std::int64_t delta) { state.add(kGuardsHeld, delta); }

bool Model::may_lag() const { return traits_.delays_releases || state.get(kGuardsHeld) != 0; }

bool Model::dead(ObjectId object) const { return state.get(kLife(object)) != kLive; }
bool Model::destroyed(ObjectId object) const { return state.get(kLife(object)) == kDestroyed; }

bool Model::settle_owners(ObjectId object, std::int64_t count) {
  return state.get(kDirectOwners(object)) == count &&
         std::ranges::all_of(holders_[object], [&](ObjectId holder) {
           return state.get(kLinks(object, holder)) == 0 || kill(holder);
         });
}

bool Model::kill(ObjectId object) {
  if (dead(object)) return true;
  if (!settle_owners(object, 0)) return false;
  state.set(kLife(object), kDead);
  return true;
}

bool Model::destroy(ObjectId object) {
  if (!kill(object)) return false;
  state.set(kLife(object), kDestroyed);
  return true;
}

std::int64_t Model::owners(ObjectId object) const {
  std::int64_t count = state.get(kDirectOwners(object));
  for (const ObjectId holder : holders_[object]) {
    if (!dead(holder)) count += state.get(kLinks(object, holder));
  }
  return count;
}

std::int64_t Model::weak_references(ObjectId object) const {
  std::int64_t count = state.get(kWeakReferences(object));
  for (const ObjectId holder : holders_[object]) {
    if (!destroyed(holder)) count += state.get(kWeakLinks(object, holder));
  }
  return count;
}

bool Model::linked(ObjectId object) const {
  if (state.get(kLingers(object)) != 0) return true;
  return std::ranges::any_of(holders_[object], [&](ObjectId holder) {
    return state.get(kLinks(object, holder)) != 0 && !destroyed(holder);
  });
}

bool Model::count_is_exact(ObjectId object) const {
  return state.get(kInexact(object)) == 0 && !linked(object);
}

}  // namespace refrace
