// libcuckoo promises a hash table for any number of readers and writers, which grows as it is used.
// It takes locks. This one starts with a single bucket of two slots.
#include <libcuckoo/cuckoohash_map.hh>

#include "common.hpp"

struct CuckooMap {
  static constexpr int kKeys = 16;
  using Key = refrace::Key<kKeys>;
  struct Shared : libcuckoo::cuckoohash_map<int, Item, std::hash<int>, std::equal_to<>,
                                            std::allocator<std::pair<const int, Item>>, 2> {
    // Below its minimum load factor, an insert that must grow the table throws. Another thread's
    // erases can take it there after the insert has found it full.
    Shared() : cuckoohash_map(2) { minimum_load_factor(0); }
  };
  using Reference = references::Map<Item, kKeys>;

  static bool insert(Shared& map, Key key, const Item& item) { return map.insert(int{key}, item); }
  static bool assign(Shared& map, Key key, const Item& item) {
    return map.insert_or_assign(int{key}, item);
  }
  static std::optional<Item> find(Shared& map, Key key) {
    return filled_by<Item>([&](Item& item) { return map.find(int{key}, item); });
  }
  static bool erase(Shared& map, Key key) { return map.erase(int{key}); }

  static void operations(refrace::Operations<CuckooMap>& op) {
    op("insert", insert, &Reference::insert);
    op("insert_or_assign", assign, &Reference::assign);
    op("find", find, &Reference::find);
    op("erase", erase, &Reference::erase);
  }
};
REFRACE_TARGET(CuckooMap, "libcuckoo-map");
