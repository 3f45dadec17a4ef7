#include "worker/weakened_orders.hpp"

#include "hooks/order_filter.hpp"
#include "worker/job.hpp"

namespace refrace {
namespace {

constinit OrderTable* the_table = nullptr;

Order ask_driver(const AtomicSite& site) {
  the_table->question = {site, site.order};
  tell_driver(Signal::Question);
  await_from_driver(Signal::Continue);
  return the_table->question.answer;
}

Order look_up(void* pc, Use use, Order order) {
  constexpr std::size_t kProbes = 64;
  const AtomicSite site{pc, use, order};
  std::size_t index = mix(reinterpret_cast<std::uintptr_t>(pc));
  for (std::size_t probe = 0; probe < kProbes; ++probe, ++index) {
    OrderTable::Entry& entry = the_table->answers[index % the_table->answers.size()];
    if (entry.site.pc == nullptr) entry = {site, ask_driver(site)};
    if (entry.site == site) return entry.answer;
  }
  return ask_driver(site);
}

}  // namespace

void take_orders_from(OrderTable& table) {
  the_table = &table;
  order_filter = look_up;
}

}  // namespace refrace
