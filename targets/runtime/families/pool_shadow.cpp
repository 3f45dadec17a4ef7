#include "runtime_families/pool_shadow.hpp"

#include <algorithm>

namespace refrace::runtime {
namespace {

std::vector<PoolShadow> shadows;  // by thread

// The operands are an object's number and how many references.
const OpCode kTakes =
    add_internal_op("pool_takes", 2, {.at_end = [](Model& model, const Call& call) {
                      return model.acquire(call.arguments[0], call.arguments[1]);
                    }});
const OpCode kGivesUp = add_internal_op(
    "pool_gives_up", 2, {.at_begin = [](Model& model, const Call& call) -> Objection {
      model.release(call.arguments[0], call.arguments[1]);
      return nullptr;
    }});

}  // namespace

PoolShadow& PoolShadow::of(Action& action) {
  PoolShadow& shadow = shadows[Execution::current_thread()];
  shadow.used_ = true;
  if (shadow.draining()) shadow.catch_up(action);
  return shadow;
}

void PoolShadow::reset_all(Execution& execution) {
  PoolShadow empty;
  empty.execution_ = &execution;
  shadows.assign(execution.program().threads + 1, empty);
}

bool PoolShadow::in_use() { return shadows[Execution::current_thread()].used_; }

void PoolShadow::drain_at_exit(bool really_exits) {
  PoolShadow& shadow = shadows[Execution::current_thread()];
  if (!shadow.used_) return;
  const auto outer = shadow.begin_drain(0);
  if (really_exits) return;
  kPools->drain_thread();
  shadow.end_drain(outer, 0);
  shadow.used_ = false;
}

std::uintptr_t PoolShadow::foreign_token() {
  const PoolShadow& own = shadows[Execution::current_thread()];
  own.execution_->runner().consult_shared_records();
  const Execution::Lock lock(*own.execution_);
  for (const PoolShadow& shadow : shadows) {
    if (&shadow != &own && shadow.latest_token_ != 0) return shadow.latest_token_;
  }
  return 0;
}

PoolShadow::Entry PoolShadow::acquire(ObjectId object, Ref ref, std::uint32_t copies) {
  if (draining()) return {object, ref, copies};
  record_internal(*execution_, kTakes, {object, copies}, [&] {
    const Execution::Lock lock(*execution_);
    execution_->ledger()[object].held += copies;
  });
  return {object, ref, copies, true};
}

void PoolShadow::give_up(Entry& entry) {
  if (!std::exchange(entry.owner, false)) return;
  record_internal(*execution_, kGivesUp, {entry.object, entry.copies}, [&] {
    const Execution::Lock lock(*execution_);
    execution_->ledger()[entry.object].held -= entry.copies;
  });
}

void PoolShadow::flush() {
  if (!parked_) return;
  entries_.push_back(*std::exchange(parked_, std::nullopt));
  ++count_;
}

void PoolShadow::push(std::uintptr_t token) {
  flush();
  entries_.push_back({.token = token});
  execution_->runner().consult_shared_records();
  const Execution::Lock lock(*execution_);
  latest_token_ = token;
}

void PoolShadow::autorelease(ObjectId object, Ref ref, std::uint32_t copies) {
  flush();
  if (object == 0 || is_immortal(*execution_, object)) return;
  entries_.push_back(acquire(object, ref, copies));
  count_ += copies;
}

void PoolShadow::return_value(ObjectId object, Ref ref) {
  flush();
  if (object != 0 && !is_immortal(*execution_, object)) parked_ = acquire(object, ref, 1);
}

void PoolShadow::claim(Ref ref) {
  if (parked_ && parked_->ref == ref) {
    give_up(*parked_);
    parked_.reset();
  }
  flush();
}

bool PoolShadow::absorb(ObjectId object, Ref ref) {
  const std::size_t actual = kPools->count();
  if (actual > count_) flush();
  if (actual <= count_) return false;
  autorelease(object, ref);
  return true;
}

std::optional<std::size_t> PoolShadow::boundary(std::uint32_t depth) const {
  for (std::size_t place = entries_.size(); place-- > 0;) {
    if (entries_[place].object == 0 && depth-- == 0) return place;
  }
  return std::nullopt;
}

const PoolShadow::Entry* PoolShadow::pooled(std::uint32_t depth) const {
  if (parked_ && depth-- == 0) return &*parked_;
  for (std::size_t place = entries_.size(); place-- > 0;) {
    if (entries_[place].object != 0 && depth-- == 0) return &entries_[place];
  }
  return nullptr;
}

std::optional<std::size_t> PoolShadow::begin_drain(std::size_t floor) {
  flush();
  for (std::size_t place = floor; place < entries_.size(); ++place) give_up(entries_[place]);
  return std::exchange(floor_, floor);
}

void PoolShadow::end_drain(std::optional<std::size_t> outer, std::size_t left) {
  parked_.reset();
  while (entries_.size() > left) remove_top();
  floor_ = outer;
}

void PoolShadow::remove_top() {
  closed_token_ = std::max(closed_token_, entries_.back().token);
  count_ -= entries_.back().copies;
  entries_.pop_back();
}

// The drain is in the release of an object, so it has passed every boundary above that one, and
// none below.
void PoolShadow::catch_up(Action& action) {
  if (parked_) {
    // The count leaves out the handoff slot, which the drain may or may not have emptied.
    kPools->autorelease(nullptr);
    flush();
  }
  const std::size_t actual = kPools->count();
  while (count_ > actual && entries_.size() > *floor_) {
    Entry& top = entries_.back();
    const auto released =
        static_cast<std::uint32_t>(std::min<std::size_t>(top.copies, count_ - actual));
    top.copies -= released;
    count_ -= released;
    if (top.copies == 0) remove_top();
  }
  if (count_ != actual) {
    action.fail(FindingKind::WrongResult,
                "at {call}, the thread's pools had lost or gained entries");
  }
  const Execution::Lock lock(*execution_);
  for (const Entry& entry : entries_) {
    if (entry.object == 0 || !execution_->ledger()[entry.object].dying) continue;
    action.fail(FindingKind::WrongResult,
                "at {call}, a drain had released {object} before a newer entry", entry.object);
  }
}

}  // namespace refrace::runtime
