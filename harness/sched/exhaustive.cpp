#include "sched/exhaustive.hpp"

#include <utility>

namespace refrace {

void Exhaustive::note(const Position& at, std::uint64_t detail) {
  const std::uint64_t place = std::uint64_t{at.thread} << 48 | std::uint64_t{at.op} << 32 | at.step;
  digest_ = mix(digest_ ^ detail, place);
}

void Exhaustive::track_yields(const Offer& offer) {
  const bool moved_on = std::exchange(op_of_[offer.at.thread], offer.at.op) != offer.at.op;
  if (moved_on || offer.reason == Offer::Reason::Stop) yielded_ = {};
  if (offer.reason == Offer::Reason::Yield) yielded_.add(offer.at.thread);
}

// The default is fair, and free. Going back to a thread that has already given way counts as a
// preemption, or two spinning threads could starve a third in ever longer schedules.
void Exhaustive::list_options(const Offer& offer) {
  options_.assign(1, {{offer.by_default}, false});
  offer.runnable.without(offer.by_default).for_each([&](ThreadId thread) {
    const bool preempts = offer.reason == Offer::Reason::Step || yielded_.has(thread);
    if (preempts && left_.preemptions == 0) return;
    options_.push_back({{thread}, preempts});
    if (offer.may_suspend) options_.push_back({{thread, true}, preempts});
  });
}

std::uint32_t Exhaustive::pick(std::size_t options) {
  if (options < 2) return 0;
  digest_ = mix(digest_, options);
  if (depth_ < path_.size && path_.points[depth_].digest != digest_) {
    strayed_ = true;
    path_.size = depth_;
  }
  if (depth_ == path_.points.size()) {
    path_.overflowed = true;
    return 0;
  }
  if (depth_ == path_.size) {
    path_.points[path_.size++] = {digest_, 0, static_cast<std::uint16_t>(options)};
  }
  const std::uint32_t taken = path_.points[depth_++].taken;
  digest_ += taken;
  return taken;
}

Choice Exhaustive::choose_thread(const Offer& offer) {
  std::uint64_t detail = offer.code_digest + static_cast<std::uint64_t>(offer.reason);
  offer.runnable.for_each([&](ThreadId thread) { detail = detail * kGoldenGamma + thread + 1; });
  note(offer.at, detail);
  track_yields(offer);
  list_options(offer);
  const Option& option = options_[pick(options_.size())];
  if (option.preempts) --left_.preemptions;
  return option.choice;
}

std::uint32_t Exhaustive::choose_value(const Position& at, Decision::Kind kind,
                                       std::uint32_t options) {
  note(at, mix(static_cast<std::uint64_t>(kind), options));
  const std::uint32_t value = pick(left_.weak_choices > 0 ? options : 1);
  if (value != 0) --left_.weak_choices;
  return value;
}

bool Exhaustive::advance() {
  path_.size = depth_;
  return advance(path_);
}

bool Exhaustive::advance(ChoicePath& path) {
  for (; path.size > 0; --path.size) {
    ChoicePath::Point& last = path.points[path.size - 1];
    if (++last.taken < last.options) return true;
  }
  return false;
}

}  // namespace refrace
