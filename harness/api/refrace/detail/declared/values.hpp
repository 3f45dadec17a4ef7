// The arguments and results of declared operations, from and to the plain data of abi.hpp.
#pragma once

#include <optional>
#include <refrace/detail/bind.hpp>
#include <refrace/item.hpp>
#include <refrace/numbers.hpp>
#include <utility>
#include <vector>

namespace refrace::detail {

template <class A, class T, class = void>
inline constexpr bool kIsStrong = false;
template <class A, class T>
inline constexpr bool kIsStrong<A, T, std::void_t<typename A::Strong>> =
    std::is_same_v<T, typename A::Strong>;

template <ParameterKind Kind, int Keys = 0>
struct KnownParameter {
  static constexpr bool kKnown = true;
  static constexpr ParameterType kType = {Kind, Keys};
};

// How an argument of type T is made.
template <class A, class T, class = void>
struct Parameter {
  static constexpr bool kKnown = false;
};

template <class A>
struct Parameter<A, Item> : KnownParameter<ParameterKind::Item> {
  static Item make(const Argument& from, int index = 0) {
    return ItemAccess::with_word(refrace_item_copied(from.values[index]));
  }
};

template <class T, ParameterKind Kind, int Keys = 0>
struct NumeralParameter : KnownParameter<Kind, Keys> {
  static T make(const Argument& from, int index = 0) {
    return T(static_cast<int>(from.values[index]));
  }
};
template <class A>
struct Parameter<A, Number> : NumeralParameter<Number, ParameterKind::Number> {};
template <class A>
struct Parameter<A, ThreadId> : NumeralParameter<ThreadId, ParameterKind::ThreadId> {};
template <class A, int N>
struct Parameter<A, Key<N>> : NumeralParameter<Key<N>, ParameterKind::Key, N> {
  static_assert(N >= 1, "refrace: an operation's Key<N> needs an N of at least 1");
};

template <class A, class T, ParameterKind Kind>
struct ListParameter : KnownParameter<Kind> {
  static std::vector<T> make(const Argument& from) {
    std::vector<T> list(static_cast<std::size_t>(from.count));
    int index = 0;
    for (T& element : list) element = Parameter<A, T>::make(from, index++);
    return list;
  }
};
template <class A>
struct Parameter<A, std::vector<Item>> : ListParameter<A, Item, ParameterKind::Items> {};
template <class A>
struct Parameter<A, std::vector<Number>> : ListParameter<A, Number, ParameterKind::Numbers> {};

template <class A>
struct Parameter<A, Token, std::void_t<typename A::Strong>> : KnownParameter<ParameterKind::Token> {
  static Token make(const Argument& from) { return Token{from.values[0]}; }
};

template <class A, class T>
struct Parameter<A, T, std::enable_if_t<kIsStrong<A, T>>> : KnownParameter<ParameterKind::Strong> {
  static T make(const Argument& from) { return as<T>(from.strong); }
};

template <char... Letters>
struct Spelling {
  static constexpr char kText[] = {Letters..., '\0'};
};
template <char... First, char... Second>
Spelling<First..., Second...> operator+(Spelling<First...>, Spelling<Second...>);

// How a result of type T is sent to the engine, and got back for `accepts`.
template <class A, class T, class = void>
struct ResultOf {
  static constexpr bool kKnown = false;
  using Letters = Spelling<>;
};

template <char Letter, class... Parts>
struct KnownResult {
  static constexpr bool kKnown = (Parts::kKnown && ...);
  using Letters = decltype((Spelling<Letter>() + ... + typename Parts::Letters()));
};

template <class A>
struct ResultOf<A, void> : KnownResult<kVoidShape> {};

template <class T, class Integer, char Letter>
struct WordResult : KnownResult<Letter> {
  static void send(Invocation* to, T value) {
    refrace_result_word(to, static_cast<std::int64_t>(static_cast<Integer>(value)));
  }
  static T receive(Invocation* from) { return T(static_cast<Integer>(*from->claimed++)); }
};
template <class A, class T>
struct ResultOf<A, T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
    : WordResult<T, T, std::is_same_v<T, bool> ? kBoolShape : kIntegerShape> {};
template <class A, class Tag>
struct ResultOf<A, Numeral<Tag>> : WordResult<Numeral<Tag>, int, kIntegerShape> {};

template <class A>
struct ResultOf<A, Item> : KnownResult<kItemShape> {
  static void send(Invocation* to, const Item& item) { refrace_result_word(to, item.id()); }
  static Item receive(Invocation* from) {
    return ItemAccess::with_word(static_cast<std::uint64_t>(*from->claimed++));
  }
};

template <class A, class T>
struct ResultOf<A, T, std::enable_if_t<kIsStrong<A, T>>> : KnownResult<kStrongShape> {
  static void send(Invocation* to, const T& strong) {
    // Only a result that is nothing but a handle is moved from, and that is never const.
    refrace_result_strong(to, &const_cast<char&>(reinterpret_cast<const char&>(strong)));
  }
  static T receive(Invocation* from) {
    const void* strong = refrace_oracle_strong(from, *from->claimed++);
    return strong != nullptr ? as<T>(strong) : T();
  }
};

template <class A, class T>
using Part = ResultOf<A, std::remove_const_t<T>>;

template <class A, class T>
struct ResultOf<A, std::optional<T>> : KnownResult<kOptionalShape, Part<A, T>> {
  static void send(Invocation* to, const std::optional<T>& maybe) {
    refrace_result_word(to, maybe.has_value() ? 1 : 0);
    if (maybe.has_value()) Part<A, T>::send(to, *maybe);
  }
  static std::optional<T> receive(Invocation* from) {
    if (*from->claimed++ == 0) return std::nullopt;
    return std::optional<T>(std::in_place, Part<A, T>::receive(from));
  }
};

template <class A, class T, class U>
struct ResultOf<A, std::pair<T, U>> : KnownResult<kPairShape, Part<A, T>, Part<A, U>> {
  static void send(Invocation* to, const std::pair<T, U>& pair) {
    Part<A, T>::send(to, pair.first);
    Part<A, U>::send(to, pair.second);
  }
  static std::pair<T, U> receive(Invocation* from) {
    return {Part<A, T>::receive(from), Part<A, U>::receive(from)};
  }
};

template <class A, class T>
struct ResultOf<A, std::vector<T>> : KnownResult<kVectorShape, Part<A, T>> {
  static void send(Invocation* to, const std::vector<T>& list) {
    refrace_result_word(to, static_cast<std::int64_t>(list.size()));
    for (const T& element : list) Part<A, T>::send(to, element);
  }
  static std::vector<T> receive(Invocation* from) {
    std::vector<T> list;
    for (auto left = *from->claimed++; left > 0; --left) list.push_back(Part<A, T>::receive(from));
    return list;
  }
};

}  // namespace refrace::detail
