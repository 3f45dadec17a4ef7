// Weighted counting: a copy takes half of its source's weight, and touches no shared count.
// Fault: a weight of one is split too, which leaves a handle that weighs nothing.

#include <utility>

#include "parts.hpp"

namespace faults {
namespace {

constexpr long kFullWeight = 1L << 8;

struct Object : Payload {
  using Payload::Payload;
  std::atomic<long> total_weight{kFullWeight};
};

class Weighted {
 public:
  Weighted() = default;
  explicit Weighted(Object* object) : object_(object), weight_(kFullWeight) {}
  Weighted(const Weighted& other) : object_(other.object_) {
    if (object_ == nullptr) return;
#ifndef FAULT
    if (other.weight_ == 1) {
      object_->total_weight.fetch_add(kFullWeight, kRelaxed);  // `other` keeps it alive
      other.weight_ += kFullWeight;
    }
#endif
    weight_ = other.weight_ / 2;
    other.weight_ -= weight_;
  }
  Weighted(Weighted&& other) noexcept { swap(other); }
  Weighted& operator=(Weighted other) noexcept {
    swap(other);
    return *this;
  }
  ~Weighted() {
    // Pairs with the subtraction that reaches zero.
    if (object_ != nullptr && object_->total_weight.fetch_sub(weight_, kAcqRel) == weight_) {
      delete object_;
    }
  }

  Payload& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  void swap(Weighted& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(weight_, other.weight_);
  }

  Object* object_ = nullptr;
  mutable long weight_ = 0;
};

struct Adapter {
  using Strong = Weighted;
  static Strong make(Token token) { return Weighted(new Object(token)); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "weight-runs-out");
