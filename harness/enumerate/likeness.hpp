// Finds the forms of operations that add nothing to larger programs, from what their calls did in
// the smallest ones.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "enumerate/forms.hpp"

namespace refrace {

using ShapesByForm = std::map<FormId, std::set<CallShape>>;

struct Learnt {
  Likenesses likenesses;
  std::map<FormId, std::optional<FormId>>
      stand_ins;  // for each redundant form; none if it does nothing
};

Learnt find_likenesses(const ShapesByForm& shapes, bool objects_are_apart);

}  // namespace refrace
