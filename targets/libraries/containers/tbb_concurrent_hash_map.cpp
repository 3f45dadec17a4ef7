// oneTBB promises that insert, find and erase may run at once, and that an accessor locks its
// element. The table starts with two buckets. std::allocator keeps it out of libtbb.so.
#include <oneapi/tbb/concurrent_hash_map.h>

#include "common.hpp"

struct TbbHashMap {
  static constexpr int kKeys = 8;
  using Key = refrace::Key<kKeys>;
  using Shared = tbb::concurrent_hash_map<int, Item, tbb::tbb_hash_compare<int>,
                                          std::allocator<std::pair<const int, Item>>>;
  using Reference = references::Map<Item, kKeys>;

  static bool insert(Shared& map, Key key, Item item) { return map.emplace(key, std::move(item)); }
  static bool assign(Shared& map, Key key, Item item) {
    Shared::accessor element;
    const bool is_new = map.insert(element, key);
    element->second = std::move(item);
    return is_new;
  }
  static std::optional<Item> find(Shared& map, Key key) {
    Shared::const_accessor element;
    if (!map.find(element, key)) return std::nullopt;
    return element->second;
  }
  static bool erase(Shared& map, Key key) { return map.erase(key); }

  static void operations(refrace::Operations<TbbHashMap>& op) {
    op("insert", insert, &Reference::insert);
    op("assign", assign, &Reference::assign);
    op("find", find, &Reference::find);
    op("erase", erase, &Reference::erase);
  }
};
REFRACE_TARGET(TbbHashMap, "tbb-concurrent-hash-map");
