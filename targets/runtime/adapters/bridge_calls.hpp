// Registered types, and the calls on either side of the bridge.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <refrace/runtime/bridge.hpp>

#include "object_calls.hpp"

namespace under_test {

using Bridge = rt::Bridge<Config>;

// A +1 reference on the CF side, which has no nil.
class CfReference {
 public:
  explicit CfReference(Object* owned = nullptr) : object_(owned) {}
  CfReference(const CfReference& other)
      : object_(other.object_ != nullptr ? Bridge::cf_retain(other.object_) : nullptr) {}
  CfReference(CfReference&& other) noexcept : object_(other.detach()) {}
  CfReference& operator=(CfReference other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~CfReference() {
    if (object_ != nullptr) Bridge::cf_release(object_);
  }

  Object* get() const { return object_; }
  Object* detach() { return std::exchange(object_, nullptr); }

 private:
  Object* object_;
};

inline constexpr const char* kCallbackText = "from a callback";

class Types {
 public:
  struct Creation {
    std::uint64_t token;
    bool rich;
  };

  Types() { classes_.add_category(registry_.generic_class(), {.methods = kCopyMethod}); }

  std::uint32_t add(bool rich) {
    rt::TypeSpec spec{.name = "Native",
                      .fields_size = sizeof(Payload),
                      .init = init<false>,
                      .finalize = destroy_instance};
    if (rich) {
      spec.bridged_class = bridged_;
      spec.fields_size = 0;
      spec.init = init<true>;
      spec.equal = [](Object*, Object*) { return true; };
      spec.hash = [](Object*) { return static_cast<Word>(calls::kByCallback); };
      spec.describe = [](Object*) { return std::string(kCallbackText); };
    }
    return registry_.register_type(spec);
  }

  Object* create(std::uint32_t id, Creation& creation) {
    const Scoped creating(creation_, &creation);
    return registry_.create(id);
  }

 private:
  template <bool Rich>
  static void init(Object* self) {
    creation_->rich = Rich && R::class_of(self)->destructor != nullptr;
    ::new (payload_of(self)) Payload(Token{creation_->token});
  }

  static constinit inline thread_local Creation* creation_ = nullptr;

  R::ClassRegistry classes_;
  rt::TypeRegistry<Config> registry_{classes_};
  // Were its destructor run as well as `finalize`, the payload would die twice.
  rt::Class* bridged_ = classes_.define({.name = "Bridged",
                                         .fields_size = sizeof(Payload),
                                         .destructor = destroy_instance,
                                         .methods = kCopyMethod});
};

inline Types* types = nullptr;

inline std::int64_t author_of(const std::string& text, Object* x) {
  char by_address[64];
  std::snprintf(by_address, sizeof by_address, "<%s 0x%" PRIxPTR ">",
                Bridge::is_native(x) ? "Native" : "Instance", rt::to_word(x));
  if (text == by_address) return calls::kByAddress;
  if (text == kCallbackText) return calls::kByCallback;
  return text == kMethodText ? std::int64_t{calls::kByMethod} : 0;
}

inline std::int64_t ask(calls::Ref ref, calls::Question question, bool by_message) {
  Object* x = object(ref);
  if (question == calls::Question::TypeId) {
    return static_cast<std::int64_t>(by_message ? R::send(x, &rt::selectors::kTypeId)
                                                : Bridge::cf_type_id(x));
  }
  if (question == calls::Question::Hash) {
    const Word hash = by_message ? R::send(x, &rt::selectors::kHash) : Bridge::cf_hash(x);
    return hash == rt::to_word(x) ? calls::kByAddress : static_cast<std::int64_t>(hash);
  }
  if (!by_message) return author_of(Bridge::cf_describe(x).value_or(""), x);
  std::string text;
  R::send(x, &rt::selectors::kDescription, rt::to_word(&text));
  return author_of(text, x);
}

// The model knows an immortal's count only as large.
inline long as_count(std::size_t count) {
  return count == SIZE_MAX ? INT32_MAX : static_cast<long>(count);
}

inline constexpr calls::Bridging kBridgeCalls = {
    .last_type_id = Config::kTypeIdMax,
    .open_registry = [] { types = new Types; },
    .close_registry = [] { delete std::exchange(types, nullptr); },
    .register_type = [](bool rich) { return types->add(rich); },
    .create = [](std::uint32_t id, std::uint64_t token, bool& rich) -> calls::Ref {
      Types::Creation creation{token, false};
      Object* made = types->create(id, creation);
      rich = creation.rich;
      return made;
    },
    .ask = ask,
    .equal =
        [](calls::Ref a, calls::Ref b, bool by_message) {
          return by_message ? R::send(object(a), &rt::selectors::kIsEqual, rt::to_word(b)) != 0
                            : Bridge::cf_equal(object(a), object(b));
        },
    .bridge_retained =
        [](Destination to, const void* strong) {
          put(to, CfReference(Bridge::bridge_retained(as<R::Strong>(strong))));
        },
    .bridge_transfer =
        [](Destination to, void* reference) {
          put(to, Bridge::bridge_transfer(as<CfReference>(reference).detach()));
        },
    .bridge =
        [](Destination to, const void* reference) {
          put(to, Bridge::bridge(as<CfReference>(reference).get()));
        },
    .retain_count = [](const void* reference) -> std::int64_t {
      return as_count(Bridge::cf_retain_count(as<CfReference>(reference).get()));
    },
};

}  // namespace under_test
