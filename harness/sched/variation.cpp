#include "sched/variation.hpp"

namespace refrace {

Variation::Variation(std::uint64_t seed, const Schedule& schedule)
    : random_(seed),
      guided_(schedule),
      walk_(random_.next()),
      decisions_to_follow_(random_.percent(60) ? schedule.size()
                                               : random_.below(schedule.size() + 1)),
      offers_to_wait_(random_.below(2U << random_.below(3))),
      comes_back_(random_.percent(40)),
      detour_offers_(1 + random_.between(1, 4U << random_.below(3))) {}

// Another thread takes a few steps, and the schedule then goes on as far as it still applies.
Choice Variation::detour(const Offer& offer) {
  --detour_offers_;
  if (!interrupted_) {
    interrupted_ = offer.at.thread;
    const ThreadSet others = offer.runnable.without(offer.at.thread);
    return {others.nth(random_.below(others.size()))};
  }
  if (offer.reason != Offer::Reason::Step) detour_offers_ = 0;
  const bool returns = detour_offers_ == 0 && offer.runnable.has(*interrupted_);
  return {returns ? *interrupted_ : offer.by_default};
}

Choice Variation::choose_thread(const Offer& offer) {
  if (has_left() && !comes_back_) return walk_.choose_thread(offer);
  if (has_left() && detour_offers_ != 0) return detour(offer);
  const Choice choice = guided_.choose_thread(offer);
  if (decisions_to_follow_ != 0) {
    decisions_to_follow_ -= choice.thread != offer.by_default ? 1 : 0;
  } else if (offers_to_wait_ != 0) {
    --offers_to_wait_;
  }
  return choice;
}

std::uint32_t Variation::choose_value(const Position& at, Decision::Kind kind,
                                      std::uint32_t options) {
  const std::uint32_t followed =
      has_left() && !comes_back_ ? 0 : guided_.choose_value(at, kind, options);
  if (decisions_to_follow_ != 0) {
    decisions_to_follow_ -= followed != 0 ? 1 : 0;
    return followed;
  }
  return followed != 0 ? followed : walk_.choose_value(at, kind, options);
}

}  // namespace refrace
