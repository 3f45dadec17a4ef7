#include "exec/ledger.hpp"

#include <algorithm>

namespace refrace {
namespace {

constexpr std::uint64_t kStandIn = std::uint64_t{1} << 62;
constexpr int kStandInObjectBits = 16;

}  // namespace

void Ledger::reset(std::uint32_t numbered) {
  std::fill_n(objects_.begin(), last_ + 1, ObjectState{});
  births_.clear();
  links_.clear();
  unheld_.clear();
  token_base_ += last_;
  last_ = numbered;
}

ObjectId Ledger::add() { return room() > 0 ? ++last_ : 0; }

ObjectId Ledger::born(const void* payload, std::uint64_t token) {
  if (token <= token_base_ || token > token_base_ + last_) return 0;
  const auto object = static_cast<ObjectId>(token - token_base_);
  if (objects_[object].payload != nullptr) return 0;
  objects_[object].payload = payload;
  objects_[object].value = token;
  births_.push_back(object);
  unheld_.push_back({object, 0});
  return object;
}

ObjectId Ledger::at(const void* payload) const {
  const auto found = std::find_if(births_.rbegin(), births_.rend(), [&](ObjectId object) {
    return objects_[object].payload == payload;
  });
  return found != births_.rend() ? *found : 0;
}

void Ledger::add_held(ObjectId object, std::int64_t delta, std::uint32_t now) {
  if (delta == 0) return;
  std::int64_t& held = objects_[object].held;
  if (std::exchange(held, held + delta) == 0) {
    const auto latest =
        std::ranges::find(unheld_.rbegin(), unheld_.rend(), object, &Unheld::object);
    if (latest != unheld_.rend()) latest->to = now;
  } else if (held == 0) {
    unheld_.push_back({object, now});
  }
}

std::uint64_t Ledger::stand_in_token(ObjectId object, std::uint64_t instance) {
  return kStandIn | instance << kStandInObjectBits | object;
}

bool Ledger::stand_in_born(const void* payload, std::uint64_t token) {
  if ((token & kStandIn) == 0) return false;
  stand_ins_[payload] = token & ((1U << kStandInObjectBits) - 1);
  return true;
}

bool Ledger::stand_in_died(const void* payload) {
  return !stand_ins_.empty() && stand_ins_.erase(payload) != 0;
}

ObjectId Ledger::stand_in_at(const void* payload) const {
  const auto found = stand_ins_.find(payload);
  return found != stand_ins_.end() ? found->second : 0;
}

bool Ledger::survives(ObjectId object) const {
  return !objects_[object].dying && !objects_[object].immortal;
}

ObjectId Ledger::first_survivor() const {
  const auto found =
      std::ranges::find_if(births_, [&](ObjectId object) { return survives(object); });
  return found != births_.end() ? *found : 0;
}

std::vector<ObjectId> Ledger::survivors() const {
  std::vector<ObjectId> all;
  std::ranges::copy_if(births_, std::back_inserter(all),
                       [&](ObjectId object) { return survives(object); });
  return all;
}

bool Ledger::has_live_object(std::uint32_t script) const {
  return std::ranges::any_of(births_, [&](ObjectId object) {
    return objects_[object].script == script && !objects_[object].dying;
  });
}

ObjectId Ledger::dying_object_of(std::uint32_t script) const {
  const auto found = std::ranges::find_if(births_, [&](ObjectId object) {
    return objects_[object].script == script && objects_[object].dying;
  });
  return found != births_.end() ? *found : 0;
}

bool Ledger::reaches(std::uint32_t from, std::uint32_t to) const {
  std::vector<std::uint32_t> reached = {from};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (reached[next] == to) return true;
    for (const auto& [holder, held] : links_) {
      if (holder == reached[next] && std::ranges::count(reached, held) == 0)
        reached.push_back(held);
    }
  }
  return false;
}

bool Ledger::link(std::uint32_t holder, std::uint32_t held) {
  if (std::ranges::count(links_, std::pair(holder, held)) != 0) return true;
  if (reaches(held, holder)) return false;
  links_.emplace_back(holder, held);
  return true;
}

}  // namespace refrace
