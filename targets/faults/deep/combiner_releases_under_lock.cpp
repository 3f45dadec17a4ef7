// A locked slot. A store that finds the lock busy posts its value, for the holder to put in.
// Fault: the holder releases the value that this displaces before it unlocks.

#include "../containers/common.hpp"

namespace faults {
namespace {

// Every access is seq_cst.
class CombiningSlot {
 public:
  Ref<Counted> load() {
    lock();
    Ref<Counted> loaded = value_;
    serve_and_unlock();
    return loaded;
  }

  void store(Ref<Counted> fresh) {
    int tries = 0;
    while (held_.exchange(true)) {
      if (++tries == kPatience && post(fresh)) return await_service();
    }
    std::swap(value_, fresh);
    serve_and_unlock();
  }

 private:
  static constexpr int kPatience = 5;

  void lock() {
    while (held_.exchange(true)) continue;
  }

  bool post(Ref<Counted>& fresh) {
    Counted* vacant = nullptr;
    return fresh && posted_.compare_exchange_strong(vacant, fresh.get()) &&
           fresh.release() != nullptr;
  }

  void await_service() {
    lock();
    const Ref<Counted> displaced = serve();
    held_ = false;
  }

  Ref<Counted> serve() {
    Ref<Counted> posted(posted_.exchange(nullptr));
    if (posted) std::swap(value_, posted);
    return posted;
  }

  void serve_and_unlock() {
    Ref<Counted> displaced = serve();
    if (is_on("combiner_releases_under_lock")) displaced = {};
    held_ = false;
  }

  std::atomic<bool> held_{false};
  std::atomic<Counted*> posted_{nullptr};
  Ref<Counted> value_;
};

struct Adapter : Intrusive<Counted> {
  using Slot = CombiningSlot;
  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "combiner-releases-under-lock");
