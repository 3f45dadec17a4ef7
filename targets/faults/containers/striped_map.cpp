// A hash map with a lock for each stripe of buckets. It doubles under all the locks, at two entries
// a bucket: at 16 entries, at 32, and so on.
#include <mutex>

#include "common.hpp"

namespace faults {
namespace {

constexpr int kKeys = 64;
using Key = refrace::Key<kKeys>;

class StripedMap {
 public:
  bool insert(Key key, Item item) {
    // Fault: the key is looked up under one hold of the lock, and added under another.
    const bool checks_first = is_on("map_checks_then_inserts");
    if (checks_first && find(key)) return false;

    const std::size_t width_before_lock = width();
    std::unique_lock lock(stripe_of(key));
    // Fault: the table may have doubled since the bucket was chosen.
    Bucket& bucket =
        is_on("map_insert_misses_resize") ? buckets_[key % width_before_lock] : bucket_of(key);
    if (!checks_first && entry_in(bucket, key) != bucket.end()) return false;
    bucket.push_back({key, std::move(item)});
    // Relaxed: the size only says when to grow.
    const std::size_t size = size_.fetch_add(1, kRelaxed) + 1;
    lock.unlock();

    if (size >= kLoad * width_before_lock) grow_from(width_before_lock);
    return true;
  }

  std::optional<Item> find(Key key) {
    const std::lock_guard lock(stripe_of(key));
    Bucket& bucket = bucket_of(key);
    const auto entry = entry_in(bucket, key);
    if (entry == bucket.end()) return std::nullopt;
    return entry->item;
  }

  bool erase(Key key) {
    const std::lock_guard lock(stripe_of(key));
    Bucket& bucket = bucket_of(key);
    const auto entry = entry_in(bucket, key);
    if (entry == bucket.end()) return false;
    bucket.erase(entry);
    // Relaxed: as in insert().
    size_.fetch_sub(1, kRelaxed);
    return true;
  }

 private:
  struct Entry {
    int key;
    Item item;
  };
  using Bucket = std::vector<Entry>;

  // Every width is a multiple of the stripes, so one lock covers all the keys of a bucket.
  static constexpr std::size_t kStripes = 4;
  static constexpr std::size_t kFirstWidth = 8;
  static constexpr std::size_t kLoad = 2;

  static Bucket::iterator entry_in(Bucket& bucket, int key) {
    auto entry = bucket.begin();
    while (entry != bucket.end() && entry->key != key) ++entry;
    return entry;
  }

  // Relaxed: it is exact under any stripe's lock, and a hint elsewhere.
  std::size_t width() const { return width_.load(kRelaxed); }
  std::mutex& stripe_of(int key) { return stripes_[key % kStripes]; }
  Bucket& bucket_of(int key) { return buckets_[key % buckets_.size()]; }

  void grow_from(std::size_t old_width) {
    for (std::mutex& stripe : stripes_) stripe.lock();
    if (buckets_.size() == old_width) {
      for (Bucket& old : std::exchange(buckets_, std::vector<Bucket>(2 * old_width))) {
        for (Entry& entry : old) bucket_of(entry.key).push_back(std::move(entry));
      }
      // Relaxed: the locks publish it.
      width_.store(buckets_.size(), kRelaxed);
    }
    for (std::mutex& stripe : stripes_) stripe.unlock();
  }

  std::mutex stripes_[kStripes];
  std::vector<Bucket> buckets_ = std::vector<Bucket>(kFirstWidth);
  std::atomic<std::size_t> width_{kFirstWidth};
  std::atomic<std::size_t> size_{0};
};

struct Adapter {
  using Shared = StripedMap;
  using Reference = references::Map<Item, kKeys>;
  static void operations(refrace::Operations<Adapter>& op) {
    op("insert", &Shared::insert, &Reference::insert);
    op("find", &Shared::find, &Reference::find);
    op("erase", &Shared::erase, &Reference::erase);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "striped-map");
