// The scenes of declared operations. One that may add something is followed by one that may take it
// out, so that the container keeps its size. Each is one call through a pointer.
#pragma once

#include <refrace/bench/declare.hpp>
#include <refrace/operations.hpp>

namespace refrace::bench {

using detail::DeclaredOperation;
using detail::ParameterKind;

inline std::vector<const DeclaredOperation*>& declared_operations() {
  static std::vector<const DeclaredOperation*> all;
  return all;
}

inline bool may_change(const DeclaredOperation& operation) {
  return !operation.takes_const && !operation.unchecked;
}

inline bool takes_values(const DeclaredOperation& operation) {
  for (int i = 0; i < operation.parameter_count; ++i) {
    const ParameterKind kind = operation.parameters[i].kind;
    if (kind != ParameterKind::Key && kind != ParameterKind::ThreadId) return true;
  }
  return false;
}

struct CallPlan {
  const DeclaredOperation* prefill;  // may be null, as may the last
  const DeclaredOperation* first;
  const DeclaredOperation* second;
};

template <class A>
class alignas(128) CallScene {
 public:
  explicit CallScene(const CallPlan& plan) : plan_(plan), shared_(new Shared()) {
    if (plan.prefill == nullptr) return;
    with_local([&](void* local) {
      for (int made = 0; made < (plan.prefill->wake != nullptr ? 1 : kKeys); ++made) {
        call(*plan.prefill, local, made);
      }
    });
  }
  CallScene(const CallScene& original)
      : plan_(original.plan_), shared_(original.shared_), thread_(++original.copies_) {}
  CallScene& operator=(const CallScene&) = delete;
  ~CallScene() {
    if (thread_ == 0) delete shared_;
  }

  void run(std::uint64_t times) {
    with_local([&](void* local) {
      for (; times != 0; --times) {
        call(*plan_.first, local, times);
        if (plan_.second != nullptr) call(*plan_.second, local, times);
      }
    });
  }

 private:
  using Shared = typename A::Shared;
  static constexpr int kKeys = 4;

  // A Local belongs to the thread that runs, which need not be the one that made the scene.
  template <class Body>
  void with_local(Body body) {
    if constexpr (!detail::names_Local<A>) {
      body(nullptr);
    } else if constexpr (std::is_constructible_v<typename A::Local, Shared&>) {
      typename A::Local local(*shared_);
      body(&local);
    } else {
      typename A::Local local{*shared_};
      body(&local);
    }
  }

  void call(const DeclaredOperation& operation, void* local, std::uint64_t turn) {
    invocation_.state = shared_;
    invocation_.local = local;
    for (int i = 0; i < operation.parameter_count; ++i) {
      const detail::ParameterType type = operation.parameters[i];
      detail::Argument& argument = invocation_.arguments[i];
      argument.count = 1;
      argument.strong = &object_;
      argument.values[0] = type.kind == ParameterKind::ThreadId ? thread_
                           : type.kind != ParameterKind::Key    ? 1 + turn % 16'384
                           : type.keys >= kKeys                 ? turn % kKeys
                                                                : turn % 2 * (type.keys - 1);
    }
    operation.on_shared.call(operation.on_shared.callable, &invocation_);
  }

  static auto make_object() {
    if constexpr (detail::names_make<A>) {
      return typename A::Strong(A::make(Token{1}));
    } else {
      return 0;
    }
  }

  const CallPlan& plan_;
  Shared* shared_;
  std::uint64_t thread_ = 0;
  mutable std::uint64_t copies_ = 0;
  detail::Invocation invocation_{};
  decltype(make_object()) object_ = make_object();
};

template <class A>
void declare_scene(const CallPlan& plan) {
  using Scene = CallScene<A>;
  // A built-in scene may have the name of an operation, but has no brackets.
  const std::size_t room = __builtin_strlen(plan.first->name) + 6 +
                           (plan.second != nullptr ? __builtin_strlen(plan.second->name) : 0);
  char* const name = new char[room];
  __builtin_snprintf(name, room, plan.second != nullptr ? "%s()+%s()" : "%s()%s", plan.first->name,
                     plan.second != nullptr ? plan.second->name : "");
  Operation operation = {
      name,
      [](const void* each) -> void* { return new Scene(*static_cast<const CallPlan*>(each)); },
      [](const void* scene) -> void* { return new Scene(*static_cast<const Scene*>(scene)); },
      [](void* scene, std::uint64_t times) { static_cast<Scene*>(scene)->run(times); },
      [](void* scene) { delete static_cast<Scene*>(scene); },
      new CallPlan(plan)};
  // Another thread could take what a waiter needs.
  for (const DeclaredOperation* each : {plan.first, plan.second}) {
    if (each != nullptr && (each->role != nullptr || each->wake != nullptr)) {
      operation.share = nullptr;
    }
  }
  refrace_bench_declare_operation(&operation);
}

template <class A>
void declare_calls() {
  Operations<A> operations;
  A::operations(operations);
  const std::vector<const DeclaredOperation*>& all = declared_operations();
  const auto first_where = [&](auto suits) -> const DeclaredOperation* {
    for (const DeclaredOperation* each : all) {
      if (may_change(*each) && suits(*each)) return each;
    }
    return nullptr;
  };
  const auto can_start = [](const DeclaredOperation& each) { return each.wake == nullptr; };
  const DeclaredOperation* adder = first_where(takes_values);
  if (adder == nullptr) adder = first_where(can_start);
  const DeclaredOperation* taker = first_where(
      [&](const DeclaredOperation& each) { return &each != adder && !takes_values(each); });

  for (const DeclaredOperation* each : all) {
    // Nothing tells how many calls of its `wake` it needs, unless it is the one that adds.
    if (each->wake != nullptr && !takes_values(*each) &&
        (adder == nullptr || !takes_values(*adder) || !may_change(*each))) {
      continue;
    }
    if (!may_change(*each)) {
      declare_scene<A>({adder, each, nullptr});
    } else if (each != adder && !takes_values(*each)) {
      if (each != taker) declare_scene<A>({nullptr, adder, each});
    } else if (taker != nullptr && (taker->wake == nullptr || takes_values(*each))) {
      declare_scene<A>({nullptr, each, taker});
    } else if (each->wake == nullptr) {
      declare_scene<A>({nullptr, each, nullptr});
    }
  }
}

}  // namespace refrace::bench
