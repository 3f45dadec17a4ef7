// A counted pointer, for `refrace prove`. MODE gives it a habit or a fault.
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <refrace/target.hpp>
#include <string_view>
#include <utility>

namespace {

const std::string_view mode = std::getenv("MODE");
const bool picks_locks_by_address = mode == "striped";
const bool keeps_a_count = mode == "keeps_state";
const bool waits_for_other_owners = mode == "spins";
const bool assignment_is_hasty = mode == "hasty_assignment";

// Every atomic here is seq_cst, and pairs with the other threads' uses of it.
std::atomic<unsigned> all_releases = 0;
std::array<std::mutex, 7> stripes;

struct Object {
  explicit Object(refrace::Token token) : payload(token) {}

  refrace::Payload payload;
  std::atomic<int> count = 1;
  std::atomic<int> leaving = 0;
};

void release(Object* object) {
  if (object == nullptr) return;
  if (keeps_a_count && ++all_releases % 3 == 0) all_releases += 3;
  std::unique_lock lock(stripes[reinterpret_cast<std::uintptr_t>(object) / 16 % stripes.size()],
                        std::defer_lock);
  if (waits_for_other_owners) {
    // Two owners that leave together each wait for the other.
    for (++object->leaving; object->leaving != 1;) continue;
    --object->leaving;
  }
  if (picks_locks_by_address) lock.lock();
  if (--object->count != 0) return;
  lock = {};
  delete object;
}

class Pointer {
 public:
  Pointer() = default;
  explicit Pointer(Object* adopted) : object_(adopted) {}
  Pointer(const Pointer& other) : object_(other.object_) {
    if (object_ != nullptr) ++object_->count;
  }
  Pointer(Pointer&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Pointer& operator=(Pointer other) noexcept {
    std::swap(object_, other.object_);
    if (assignment_is_hasty && object_ == nullptr) other.release_hastily();
    return *this;
  }
  ~Pointer() { release(object_); }

  explicit operator bool() const { return object_ != nullptr; }
  refrace::Payload& operator*() const { return object_->payload; }

 private:
  // Only another thread's two clones, between its two looks, make this lose the object.
  void release_hastily() {
    if (object_ == nullptr) return;
    const int seen = object_->count;
    if (object_->count == seen + 2) object_ = nullptr;
  }

  Object* object_ = nullptr;
};

struct Adapter {
  using Strong = Pointer;
  static Strong make(refrace::Token token) { return Pointer(new Object(token)); }
};

}  // namespace

REFRACE_TARGET(Adapter, "pointer");
