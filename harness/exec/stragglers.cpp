#include "exec/stragglers.hpp"

#include <algorithm>

namespace refrace {

void Stragglers::add(const void* payload, RunNumber run, ObjectId object) {
  by_payload_[payload] = {run, object};
  by_run_.emplace(run, object);
}

void Stragglers::note_death(const void* payload) {
  const auto node = by_payload_.extract(payload);
  if (!node) return;
  ++deaths_;
  most_at_a_death_ = std::max<std::uint64_t>(most_at_a_death_, by_run_.size());
  by_run_.erase(node.mapped());
}

ObjectId Stragglers::left_by(RunNumber run) const {
  const auto first = by_run_.lower_bound({run, 0});
  return first != by_run_.end() && first->first == run ? first->second : 0;
}

}  // namespace refrace
