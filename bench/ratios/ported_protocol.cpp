// The protocol of relacy_search.cpp, with the same atomics and orders, as an adapter.
#include <atomic>
#include <optional>
#include <refrace/target.hpp>
#include <utility>

namespace {

struct Block {
  std::atomic<int> strong = 1;
  std::atomic<int> weak = 1;
  std::optional<refrace::Payload> value;

  // Acquire and release: each pairs with the same operation in every other thread.
  void retain() { strong.fetch_add(1, std::memory_order_acq_rel); }
  void retain_weak() { weak.fetch_add(1, std::memory_order_acq_rel); }
  void release() {
    if (strong.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    value.reset();
    std::atomic_thread_fence(std::memory_order_acq_rel);
    release_weak();
  }
  void release_weak() {
    if (weak.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    std::atomic_thread_fence(std::memory_order_acq_rel);
    delete this;
  }
  bool upgrade() {
    int seen = strong.load(std::memory_order_relaxed);
    while (seen != 0) {
      if (strong.compare_exchange_weak(seen, seen + 1, std::memory_order_acq_rel,
                                       std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }
};

template <void (Block::*Retain)(), void (Block::*Release)()>
struct Handle {
  Block* block = nullptr;

  Handle() = default;
  explicit Handle(Block* adopted) : block(adopted) {}
  Handle(const Handle& other) : block(other.block) {
    if (block != nullptr) (block->*Retain)();
  }
  Handle(Handle&& other) noexcept : block(std::exchange(other.block, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(block, other.block);
    return *this;
  }
  ~Handle() {
    if (block != nullptr) (block->*Release)();
  }
  explicit operator bool() const { return block != nullptr; }
  refrace::Payload& operator*() const { return *block->value; }
};

struct PortedProtocol {
  using Strong = Handle<&Block::retain, &Block::release>;
  using Weak = Handle<&Block::retain_weak, &Block::release_weak>;

  static Strong make(refrace::Token token) {
    auto* block = new Block;
    block->value.emplace(token);
    return Strong(block);
  }
  static Weak downgrade(const Strong& strong) {
    strong.block->retain_weak();
    return Weak(strong.block);
  }
  static Strong upgrade(const Weak& weak) {
    return Strong(weak.block->upgrade() ? weak.block : nullptr);
  }
};

}  // namespace

REFRACE_TARGET(PortedProtocol, "ported-protocol");
