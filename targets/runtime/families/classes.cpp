// Messages to the classes of a hierarchy, racing changes to them. The rules of `initialize` and
// `load` are checked here as the callbacks come; those of lookup are in class_model.cpp.
#include "runtime_families/classes.hpp"

#include <bit>
#include <map>

#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Side;

constinit const Capability<calls::Classes> kCalls("classes");
constexpr std::string_view kHierarchy = "hierarchy";

enum Callback : std::uint32_t { kInitialize, kResolve, kLoad };

struct Hierarchy {
  enum class Progress : std::uint8_t { NotStarted, Running, Finished };
  std::array<Progress, calls::kClasses> progress{};
  std::array<ThreadId, calls::kClasses> initializer{};
  std::array<std::int64_t, 3> tally{};  // by Callback
  std::uint32_t methods = 0;
};
std::map<std::uint32_t, Hierarchy> hierarchies;  // by variable

// Gives the hierarchy to `use`, under the execution's lock.
template <class Use>
auto with_hierarchy(Action& action, Use use) {
  action.execution().runner().consult_shared_records();
  const Execution::Lock lock(action.execution());
  return use(hierarchies[action.argument(0)]);
}

// Each change brings a method of its own, so that a stale one shows.
std::uint32_t next_method(Action& action) {
  return with_hierarchy(
      action, [](Hierarchy& hierarchy) { return hierarchy.methods++ % calls::kMethods + 1; });
}

Side side_of(Action& action, std::size_t operand) {
  return static_cast<Side>(action.argument(operand));
}

// Hears the callbacks of one operation.
class Witness {
 public:
  explicit Witness(Action& action) : action_(action) {}

  calls::Listener listener() {
    return {this, [](void* self, Side cls) { static_cast<Witness*>(self)->initializing(cls); },
            [](void* self, Side cls) { static_cast<Witness*>(self)->initialized(cls); },
            [](void* self, Side side) { static_cast<Witness*>(self)->resolving(side); },
            [](void* self) { static_cast<Witness*>(self)->heard(kLoad); }};
  }

  std::int32_t count(Callback callback) const { return heard_[callback]; }

  // Each of the class and its ancestors must be finished, or be running on this thread.
  void require_initialized(std::optional<Side> cls) {
    with_hierarchy(action_, [&](Hierarchy& hierarchy) {
      for (; cls; cls = superclass_of(*cls)) {
        const Hierarchy::Progress progress = hierarchy.progress[*cls];
        if (progress == Hierarchy::Progress::Finished) continue;
        if (progress == Hierarchy::Progress::Running &&
            hierarchy.initializer[*cls] == action_.call().thread)
          continue;
        action_.fail(FindingKind::WrongResult, "{call} went on before a class was initialized");
      }
    });
  }

 private:
  void heard(Callback callback) {
    ++heard_[callback];
    with_hierarchy(action_, [&](Hierarchy& hierarchy) { ++hierarchy.tally[callback]; });
    action_.execution().runner().step();
  }

  void initializing(Side cls) {
    require_initialized(superclass_of(cls));
    with_hierarchy(action_, [&](Hierarchy& hierarchy) {
      if (std::exchange(hierarchy.progress[cls], Hierarchy::Progress::Running) !=
          Hierarchy::Progress::NotStarted) {
        action_.fail(FindingKind::WrongResult, "{call} initialized a class a second time");
      }
      hierarchy.initializer[cls] = action_.call().thread;
    });
    heard(kInitialize);
  }

  void initialized(Side cls) {
    with_hierarchy(action_, [&](Hierarchy& hierarchy) {
      hierarchy.progress[cls] = Hierarchy::Progress::Finished;
    });
  }

  void resolving(Side side) {
    heard(kResolve);
    if (action_.argument(2) != kResolvable) return;
    const std::array<std::uint32_t, kMaxOperands> arguments = {action_.argument(0), side,
                                                               kResolvable};
    Call call{.code = ops_named("add_method")[0],
              .thread = action_.call().thread,
              .block = action_.call().block,
              .written = arguments,
              .arguments = arguments,
              .detail = next_method(action_)};
    action_.execution().record(call, [&] {
      return kCalls->add_method(action_.storage(0), side, kResolvable, call.detail);
    });
  }

  Action& action_;
  std::array<std::int32_t, 3> heard_{};
};

// Tagged pointers have few class indexes, and a program may have more hierarchies.
bool has_receiver(Action& action) {
  return action.argument(1) != calls::kTagged || kCalls->has_tagged(action.storage(0));
}

template <bool Super>
std::int64_t send(Action& action) {
  Witness witness(action);
  bool forwarded = false;
  const std::int64_t result =
      kCalls->send(action.storage(0), witness.listener(), action.argument(1), action.argument(2),
                   Super, forwarded);
  if (const auto side = class_of(action.argument(1))) {
    witness.require_initialized(static_cast<Side>(*side % calls::kClasses));
  }
  action.call().detail =
      std::bit_cast<std::int64_t>(Lookup{witness.count(kResolve), forwarded ? 1 : 0});
  return result;
}

template <bool Exactly>
std::int64_t is_a(Action& action) {
  Witness witness(action);
  return kCalls->is_a(action.storage(0), witness.listener(), action.argument(1), side_of(action, 2),
                      Exactly)
             ? 1
             : 0;
}

std::int64_t add_method(Action& action) {
  action.call().detail = next_method(action);
  return kCalls->add_method(action.storage(0), side_of(action, 1), action.argument(2),
                            action.call().detail)
             ? 1
             : 0;
}

std::int64_t replace_method(Action& action) {
  action.call().detail = next_method(action);
  return kCalls->replace_method(action.storage(0), side_of(action, 1), action.argument(2),
                                action.call().detail);
}

// Registers something whose `load` autoreleases an object.
template <class Register>
void register_with_load(Action& action, Register do_register) {
  PoolShadow& shadow = PoolShadow::of(action);
  Witness witness(action);
  do_register(witness.listener());
  shadow.flush();
  if (witness.count(kLoad) != 1 || witness.count(kInitialize) != 0 ||
      shadow.count() != kPools->count()) {
    action.fail(FindingKind::WrongResult,
                "{call} must run `load` once, in a pool of its own, and initialize nothing");
  }
}

std::int64_t add_category(Action& action) {
  const std::uint32_t method = next_method(action);
  const std::uint32_t sides = action.argument(3);
  action.call().detail = method;
  register_with_load(action, [&](calls::Listener listener) {
    kCalls->add_category(action.storage(0), listener, side_of(action, 1), action.argument(2),
                         sides != kClassSide ? method : 0, sides != kInstanceSide ? method : 0);
  });
  return 0;
}

std::int64_t add_subclass(Action& action) {
  register_with_load(action, [&](calls::Listener listener) {
    if (kCalls->add_subclass(action.storage(0), listener, side_of(action, 1))) return;
    action.fail(FindingKind::WrongResult,
                "{call} made a class with the wrong ancestry or selectors");
  });
  return 0;
}

std::int64_t tally(Action& action) {
  return with_hierarchy(action,
                        [&](Hierarchy& hierarchy) { return hierarchy.tally[action.argument(1)]; });
}

std::int64_t destroy(Action& action) {
  hierarchies.erase(action.argument(0));
  return destroy_first(action);
}

const Operand kClassWord = one_of({"root", "mid", "leaf", "fork"});
const Operand kSideWord =
    one_of({"root", "mid", "leaf", "fork", "root_meta", "mid_meta", "leaf_meta", "fork_meta"});
const Operand kReceiverWord =
    one_of({"root", "mid", "leaf", "fork", "root_class", "mid_class", "leaf_class", "fork_class",
            "metaclass", "tagged", "unbound", "nil"});
const Operand kSelector = number_up_to(calls::kSelectors - 1);

const Family kFamily(
    {{.name = kHierarchy, .names = {"classes"}, .adapter_type = "Hierarchy", .shared = true}},
    {
        {{.name = "send",
          .operands = {reads(kHierarchy), kReceiverWord, kSelector},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 50,
          .result_words = failures({"handled"})},
         send<false>,
         send_steps(),
         has_receiver},
        {{.name = "send_super",
          .operands = {reads(kHierarchy), kReceiverWord, kSelector},
          .yields = Yields::Number,
          .weight = 12,
          .result_words = failures({"handled"})},
         send<true>,
         send_super_steps(),
         has_receiver},
        {{.name = "is_kind_of",
          .operands = {reads(kHierarchy), kReceiverWord, kSideWord},
          .yields = Yields::Boolean,
          .weight = 3},
         is_a<false>,
         {.at_end = is_kind_of_step},
         has_receiver},
        {{.name = "is_member_of",
          .operands = {reads(kHierarchy), kReceiverWord, kSideWord},
          .yields = Yields::Boolean,
          .weight = 2},
         is_a<true>,
         {.at_end = is_member_of_step},
         has_receiver},
        {{.name = "add_method",
          .operands = {reads(kHierarchy), kSideWord, kSelector},
          .yields = Yields::Boolean},
         add_method,
         {.atomic = add_method_step}},
        {{.name = "replace_method",
          .operands = {reads(kHierarchy), kSideWord, kSelector},
          .yields = Yields::Number},
         replace_method,
         {.atomic = replace_method_step}},
        {{.name = "add_category",
          .operands = {reads(kHierarchy), kClassWord, kSelector,
                       one_of({"instance", "class", "both"})}},
         add_category,
         {.atomic = add_category_step}},
        {{.name = "add_subclass", .operands = {reads(kHierarchy), kClassWord}, .weight = 3},
         add_subclass},
        {{.name = "forward_handler",
          .operands = {reads(kHierarchy), one_of({"default", "custom"})},
          .yields = Yields::Boolean,
          .weight = 4},
         [](Action& action) -> std::int64_t {
           return kCalls->set_forward_handler(action.storage(0), action.argument(1) != 0) ? 1 : 0;
         },
         {.atomic = set_forward_handler_step}},
        {{.name = "tally",
          .operands = {reads(kHierarchy), one_of({"initialize", "resolve", "load"})},
          .yields = Yields::Number,
          .weight = 0},
         tally},
        destroys_cell(kHierarchy, destroy),
    });

}  // namespace
}  // namespace refrace::runtime
