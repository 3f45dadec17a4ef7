#include "enumerate/likeness.hpp"

#include <algorithm>

#include "enumerate/vocabulary.hpp"

namespace refrace {
namespace {

using Counts = std::map<KindId, int>;

// What a form does to its thread's handles.
struct Ownership {
  Counts needs;
  Counts gains;

  explicit Ownership(FormId form) {
    const Into into = into_of(form);
    for (const Operand& operand : op_info(code_of(form)).operands) {
      if (!operand.is_variable()) continue;
      if (operand.role == Role::Result) {
        if (into == Into::NewHandle) ++gains[operand.kind];
        if (into == Into::SameObject || into == Into::OtherObject) ++needs[operand.kind];
        continue;
      }
      ++needs[operand.kind];
      if (operand.role == Role::Consumed && into != Into::Source) --gains[operand.kind];
    }
    std::erase_if(gains, [](const auto& gain) { return gain.second == 0; });
  }

  bool has_all_that_is_needed_by(const Ownership& other) const {
    return std::ranges::all_of(other.needs,
                               [&](const auto& need) { return needs.contains(need.first); });
  }
};

// The answer to a question is judged in a way of its own, and so is a handle of a special variety.
bool may_be_like_another(FormId form) {
  const OpInfo& info = op_info(code_of(form));
  return is_of_handles_alone(info) && !info.creates_object &&
         (info.has_result() ? info.needs.empty() : info.operands[0].role == Role::Consumed);
}

class LikenessSearch {
 public:
  explicit LikenessSearch(const ShapesByForm& shapes) : shapes_(shapes) {}

  Learnt run(bool objects_are_apart) && {
    learnt_.likenesses.objects_are_apart = objects_are_apart;
    std::vector<FormId> forms;
    for (const auto& [form, shapes] : shapes_) forms.push_back(form);
    // A plain form stands in for an assignment, and not the other way round.
    std::ranges::sort(forms, {}, [](FormId form) {
      constexpr int kRanks[] = {0, 2, 1, 3};
      return std::pair(kRanks[static_cast<std::size_t>(into_of(form))], form);
    });
    for (const FormId form : forms) {
      if (may_be_like_another(form) && look_for_stand_in(form)) continue;
      kept_.push_back(form);
      learnt_.likenesses.separable[form] = is_separable(form);
    }
    return std::move(learnt_);
  }

 private:
  bool look_for_stand_in(FormId form) {
    // A handle from a cell may name either.
    const bool is_across = into_of(form) == Into::OtherObject;
    if (is_across && !learnt_.likenesses.redundant[form_of(code_of(form), Into::SameObject)])
      return false;
    Ownership own(form);
    const std::set<CallShape>& shapes = shapes_.at(form);
    const bool does_nothing = own.gains.empty() && shapes == std::set{CallShape{}};
    // A move onto itself may be a drop.
    if (const Operand& source = op_info(code_of(form)).operands.back();
        into_of(form) == Into::Source && source.role == Role::Consumed) {
      own.gains[source.kind] = -1;
    }
    const auto stand_in = std::ranges::find_if(kept_, [&](FormId other) {
      const Ownership others(other);
      return may_be_like_another(other) && (!is_across || into_of(other) == Into::NewHandle) &&
             others.gains == own.gains && own.has_all_that_is_needed_by(others) &&
             std::ranges::includes(shapes_.at(other), shapes);
    });
    if (!does_nothing && stand_in == kept_.end()) return false;
    learnt_.likenesses.redundant[form] = true;
    learnt_.stand_ins[form] = does_nothing ? std::nullopt : std::optional(*stand_in);
    return true;
  }

  bool is_separable(FormId form) const {
    const OpInfo& info = op_info(code_of(form));
    if (into_of(form) != Into::OtherObject || !is_of_handles_alone(info)) return false;
    const auto plain = shapes_.find(form_of(code_of(form), Into::NewHandle));
    if (plain == shapes_.end()) return false;
    std::set<CallShape> left = shapes_.at(form);
    for (const FormId other : kept_) {
      if (!may_be_like_another(other) || into_of(other) == Into::OtherObject ||
          Ownership(other).gains != Counts{{info.operands[0].kind, -1}})
        continue;
      for (const CallShape& taking : plain->second) {
        // If it throws, it drops nothing.
        left.erase(taking);
        for (const CallShape& dropping : shapes_.at(other)) {
          left.erase(taking.then(dropping));
          left.erase(dropping.then(taking));
        }
      }
    }
    return left.empty();
  }

  const ShapesByForm& shapes_;
  std::vector<FormId> kept_;
  Learnt learnt_;
};

}  // namespace

Learnt find_likenesses(const ShapesByForm& shapes, bool objects_are_apart) {
  return LikenessSearch(shapes).run(objects_are_apart);
}

}  // namespace refrace
