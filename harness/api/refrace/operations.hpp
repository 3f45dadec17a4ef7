// Declares the operations of any concurrent type. See docs/operations.md.
//
//   struct Queue {
//     using Shared = my::Queue<refrace::Item>;
//     static void operations(refrace::Operations<Queue>& op) {
//       op("push", [](Shared& q, refrace::Item item) { q.push(std::move(item)); });
//       op("pop", [](Shared& q) -> std::optional<refrace::Item> { return q.try_pop(); });
//     }
//   };
#pragma once

#include <refrace/detail/declared/calls.hpp>

namespace refrace {

struct Always {};
// For `may_fail`.
inline constexpr Always always{};

// One declared operation, for its modifiers.
template <class A, class Signature>
class Operation {
 public:
  explicit Operation(detail::DeclaredOperation* declared) : declared_(declared) {}

  // It may give false or empty, with no effect, when it overlaps another operation.
  Operation may_fail() const { return fails(detail::MayFail::WhenOverlapped); }
  Operation may_fail(Always) const { return fails(detail::MayFail::Always); }

  // bool(Reference&, const Result&, arguments...): says whether this result is right, and applies
  // it.
  template <class F>
  Operation accepts(F judge) const {
    if constexpr (Signature::kFits) {
      using Calls = typename Signature::Calls;
      using Claim = std::add_lvalue_reference_t<const typename Calls::Result>;
      using State = detail::OracleOf<A>;
      constexpr bool kJudges = detail::names_Reference<A> && !std::is_void_v<Claim>;
      static_assert(kJudges, "refrace: `accepts` needs a `Reference`, and a result");
      if constexpr (kJudges) {
        constexpr bool kPlain = Calls::template kTakes<F, State, Claim>;
        constexpr bool kFits =
            kPlain || Calls::template kTakes<F, State, Claim, detail::LocalOf<A>&>;
        static_assert(kFits,
                      "refrace: `accepts` must be: bool(Reference&, const Result&, "
                      "its other parameters...)");
        if constexpr (kFits) {
          declared_->accepts =
              detail::erase(std::move(judge), Calls::template accepts<F, !kPlain>, !kPlain);
        }
      }
    }
    return *this;
  }

  // All operations of this role run on one thread.
  Operation one_thread(const char* role) const {
    declared_->role = detail::lasting_copy(role);
    return *this;
  }

  // It blocks until `ready(state)` or `ready(state, keys...)`, which the operation `wake` brings
  // on.
  template <class F>
  Operation waits_until(F ready, const char* wake) const {
    if constexpr (Signature::kFits) {
      using Readiness = detail::Readiness<A, F, 0, typename Signature::Parameters>;
      static_assert(Readiness::kFits,
                    "refrace: `waits_until` needs: bool(const Reference&), or const "
                    "Shared& if there is none, and then optionally its keys");
      if constexpr (Readiness::kFits) {
        declared_->ready = detail::erase(std::move(ready), Readiness::ask, false);
      }
    }
    declared_->wake = detail::lasting_copy(wake);
    return *this;
  }

  // Its result is not compared. It must change nothing.
  Operation unchecked() const {
    declared_->unchecked = true;
    return *this;
  }

  // It must finish while another thread is suspended in an operation so marked.
  Operation lock_free() const {
    declared_->lock_free = true;
    return *this;
  }

 private:
  Operation fails(detail::MayFail when) const {
    if constexpr (Signature::kFits) {
      static_assert(!std::is_void_v<typename Signature::Calls::Result>,
                    "refrace: `may_fail` needs a result, to say that it has failed");
      static_assert(!std::is_enum_v<typename Signature::Calls::Result>,
                    "refrace: `may_fail` cannot tell which value of an enum is the failure. Give "
                    "a std::optional, which is empty then");
    }
    declared_->may_fail = when;
    return *this;
  }

  detail::DeclaredOperation* declared_;
};

template <class A>
class Operations {
 public:
  template <class F>
  auto operator()(const char* name, F on_shared) {
    using Signature = decltype(detail::signature_of<A, F>());
    return Operation<A, Signature>(declare<Signature>(name, std::move(on_shared)));
  }

  template <class F, class G>
  auto operator()(const char* name, F on_shared, G on_reference) {
    using Signature = decltype(detail::signature_of<A, F>());
    detail::DeclaredOperation* declared = declare<Signature>(name, std::move(on_shared));
    static_assert(detail::names_Reference<A> || sizeof(G) == 0,
                  "refrace: its second callable needs a type: using Reference = ...");
    if constexpr (Signature::kFits && detail::names_Reference<A>) {
      using Calls = typename Signature::Calls;
      using State = detail::OracleOf<A>;
      constexpr bool kPlain = Calls::template gives_result<G, State>();
      constexpr bool kFits =
          kPlain || Calls::template gives_result<G, State, detail::LocalOf<A>&>();
      constexpr bool kTakesPlain = Calls::template kTakes<G, State>;
      constexpr bool kTakes = kTakesPlain || Calls::template kTakes<G, State, detail::LocalOf<A>&>;
      static_assert(kTakes,
                    "refrace: its second callable must take `Reference&`, and then the other "
                    "parameters of the first");
      static_assert(kFits || !kTakes,
                    "refrace: its second callable must have the same result as the first");
      if constexpr (kFits) {
        declared->on_reference = detail::erase(std::move(on_reference),
                                               Calls::template perform<G, State, !kPlain>, !kPlain);
      }
    }
    return Operation<A, Signature>(declared);
  }

 private:
  template <class Signature, class F>
  static detail::DeclaredOperation* declare(const char* name, [[maybe_unused]] F on_shared) {
    auto* declared = new detail::DeclaredOperation{};
    declared->name = detail::lasting_copy(name);
    if constexpr (Signature::kFits) {
      using Calls = typename Signature::Calls;
      Calls::describe(*declared);
      declared->takes_const = Signature::kTakesConst;
      declared->on_shared =
          detail::erase(std::move(on_shared),
                        Calls::template perform<F, typename A::Shared, Signature::kTakesLocal>,
                        Signature::kTakesLocal);
    }
    refrace_declare_operation(declared);
    return declared;
  }
};

}  // namespace refrace
