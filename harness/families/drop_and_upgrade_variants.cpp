// Operations that mean the same as a drop or an upgrade, and take another way through the library.
#include "families/common.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(void*)> kDropThrowing("drop_throwing");
constinit const Primitive<void(Destination, const void*)> kUpgradeConverted("upgrade_converted");

std::int64_t drop_throwing(Action& action) {
  kDropThrowing(action.storage(0));
  return destroy_first(action);
}

std::int64_t upgrade_converted(Action& action) {
  kUpgradeConverted(action.destination(), action.storage(1));
  return action.yield_strong();
}

const Family kDropAndUpgradeVariants({}, {
                                             {{.name = "drop_throwing",
                                               .operands = {consumes(kStrong)},
                                               .needs = {"drop_throwing"},
                                               .weight = 6},
                                              drop_throwing,
                                              {.at_begin = release_first}},
                                             {{.name = "upgrade_converted",
                                               .operands = {result(kStrong), reads(kWeak)},
                                               .yields = Yields::Object,
                                               .needs = {"upgrade_converted"}},
                                              upgrade_converted,
                                              {.at_end =
                                                   [](Model& model, const Call& call) {
                                                     return upgrade_to(model, call,
                                                                       call.arguments[1]);
                                                   }}},
                                         });

}  // namespace
}  // namespace refrace
