#include "exec/ledger.hpp"

#include <algorithm>

namespace refrace {

void Ledger::reset(std::uint32_t numbered) {
  std::fill_n(objects_.begin(), last_ + 1, ObjectState{});
  births_.clear();
  links_.clear();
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
  return object;
}

ObjectId Ledger::at(const void* payload) const {
  const auto found = std::find_if(births_.rbegin(), births_.rend(), [&](ObjectId object) {
    return objects_[object].payload == payload;
  });
  return found != births_.rend() ? *found : 0;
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
