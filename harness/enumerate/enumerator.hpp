// Every program with so many operations on its threads, in one fixed order. Of programs that differ
// only in the numbers of their threads or objects, there is one.
#pragma once

#include <functional>

#include "enumerate/set_ups.hpp"

namespace refrace {

class Enumerator {
 public:
  using Visit = std::function<void(const Draft&, const SetUp&)>;

  // `on_work` is called now and then, also while no program is found.
  Enumerator(const Vocabulary& vocabulary, const Scope& scope, bool threads_are_alike,
             std::function<void()> on_work);

  void for_each_program(const Visit& visit);
  // Roughly how much of the enumeration lies before the program that is being visited: 0 to 1.
  double progress() const { return progress_; }

 private:
  using Drafts = std::vector<Draft>;

  void extend(const Draft& draft, double share);
  void add_lines(const Draft& draft, Drafts& drafts) const;
  void choose_operand(Draft& draft, std::size_t operand, Drafts& drafts) const;
  void choose_cell(const Draft& draft, std::size_t operand, Drafts& drafts) const;
  void choose_result(Draft& draft, Drafts& drafts) const;
  template <class Use>
  void for_each_handle(Draft& draft, std::size_t operand, Use use) const;
  void finish_line(Draft draft, bool is_source, Drafts& drafts) const;
  bool has_room(const Draft& draft) const;
  bool is_first_of_its_like(const Draft& draft) const;

  const Vocabulary& vocabulary_;
  Scope scope_;
  bool threads_are_alike_;
  std::function<void()> on_work_;
  Origin most_objects_ = kMostObjects;  // of the set-up
  bool makes_objects_ = true;
  const Visit* visit_ = nullptr;
  std::array<Drafts, kMostEnumeratedOps> by_depth_;
  double progress_ = 0;
};

}  // namespace refrace
