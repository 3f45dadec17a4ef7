// A table of shared objects and a bag of items, with a `Reference`, a `Local` and delayed
// destruction. See mode.hpp.
#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <refrace/target.hpp>

#include "mode.hpp"

using refrace::Item;
using refrace::Token;
using Key = refrace::Key<2>;

const bool kMakesUnlocked = has("makes_unlocked");
const bool kTakesNewest = has("takes_newest");
const bool kCountsFirst = has("counts_first");
const bool kLosesOne = has("loses_one");
const bool kNeverCollects = has("never_collects");

// It keeps no object alive.
struct Table {
  using Strong = std::shared_ptr<refrace::Payload>;

  Strong intern(Key key, Token token) {
    Strong found = entries[key].lock();
    if (!found) entries[key] = found = std::make_shared<refrace::Payload>(token);
    return found;
  }

  std::array<std::weak_ptr<refrace::Payload>, 2> entries;
  std::vector<Item> bag;
};

struct Retired {
  std::mutex mutex;
  std::vector<Item> items;
};
Retired retired;

struct WithReference {
  using Strong = Table::Strong;
  using Weak = std::weak_ptr<refrace::Payload>;
  static Strong make(Token token) { return std::make_shared<refrace::Payload>(token); }
  static Weak downgrade(const Strong& strong) { return strong; }
  static Strong upgrade(const Weak& weak) { return weak.lock(); }

  struct Shared : Table {
    Shared() = default;
    Shared(const Shared&) = delete;
    ~Shared() {
      if (visitors != 0) std::abort();
    }

    std::mutex mutex;
    int visitors = 0;
  };
  struct Local {
    explicit Local(Shared& s) : shared(s) { count(1); }
    Local(const Local&) = delete;
    ~Local() { count(-1); }
    void count(int delta) const {
      const std::lock_guard lock(shared.mutex);
      shared.visitors += delta;
    }

    Shared& shared;
    int calls = 0;
  };
  static constexpr bool survives_bad_alloc = true;
  using Reference = Table;
  using Operations = refrace::Operations<WithReference>;

  static void collect() {
    const std::lock_guard lock(retired.mutex);
    if (!kNeverCollects) retired.items = std::vector<Item>();
  }

  static Strong intern(Shared& s, Key key, Token token) {
    std::unique_lock lock(s.mutex);
    if (!kMakesUnlocked) return s.intern(key, token);
    if (Strong found = s.entries[key].lock()) return found;
    lock.unlock();
    Strong made = make(token);
    lock.lock();
    s.entries[key] = made;
    return made;
  }

  static void declare_table(Operations& op) {
    op("intern", intern, &Table::intern);
    const auto enter = [](Table& t, Key key, const Strong& strong) { t.entries[key] = strong; };
    op(
        "enter",
        [enter](Shared& s, Key key, const Strong& strong) {
          const std::lock_guard lock(s.mutex);
          enter(s, key, strong);
        },
        enter);
    const auto find = [](const Table& t, Key key) -> std::optional<Strong> {
      const Strong found = t.entries[key].lock();
      return found ? std::optional(found) : std::nullopt;
    };
    op(
        "find",
        [find](Shared& s, Key key) {
          const std::lock_guard lock(s.mutex);
          return find(s, key);
        },
        find);
  }

  static std::optional<Item> take(Shared& s) {
    const std::scoped_lock lock(s.mutex, retired.mutex);
    if (s.bag.empty()) return std::nullopt;
    const auto taken = kTakesNewest ? s.bag.end() - 1 : s.bag.begin();
    retired.items.push_back(*taken);
    s.bag.erase(taken);
    if (kLosesOne && s.bag.size() == 2) s.bag.pop_back();
    return retired.items.back();
  }

  static void declare_bag(Operations& op) {
    const auto add = [](Table& t, Local& local, Item item) {
      if (kCountsFirst) ++local.calls;
      t.bag.push_back(std::move(item));
      return kCountsFirst ? local.calls : ++local.calls;
    };
    op(
        "add",
        [add](Shared& s, Local& local, Item item) {
          const std::lock_guard lock(s.mutex);
          return add(s, local, std::move(item));
        },
        add);
    if (has("no_second")) {
      op("take", take);
    } else if (has("any_order")) {
      op("take", take).accepts([](Table& t, const std::optional<Item>& item) {
        return item ? std::erase(t.bag, *item) == 1 : t.bag.empty();
      });
    } else {
      op("take", take, [](Table& t) -> std::optional<Item> {
        if (t.bag.empty()) return std::nullopt;
        Item oldest = t.bag.front();
        t.bag.erase(t.bag.begin());
        return oldest;
      });
    }
  }

  static void operations(Operations& op) {
    if (has("table")) declare_table(op);
    if (has("bag")) declare_bag(op);
  }
};
REFRACE_TARGET(WithReference, "with-reference");
