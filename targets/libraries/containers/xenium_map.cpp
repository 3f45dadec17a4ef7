// xenium promises that harris_michael_hash_map is lock-free. An erased node may outlive the map,
// and nothing flushes it, so the values are numbers and not items.
#include <cassert>  // which the next header uses, and does not include
#include <xenium/harris_michael_hash_map.hpp>

#include "common.hpp"
#include "xenium_reclaimer.hpp"

struct XeniumMap {
  static constexpr int kKeys = 6;
  using Key = refrace::Key<kKeys>;
  using Shared =
      xenium::harris_michael_hash_map<int, int, EagerReclaimer, xenium::policy::buckets<2>>;
  using Reference = references::Map<int, kKeys>;

  static bool emplace(Shared& map, Key key, Number value) {
    return map.emplace(int{key}, int{value});
  }
  static std::optional<int> find(Shared& map, Key key) {
    auto entry = map.find(key);
    if (entry == map.end()) return std::nullopt;
    return entry->second;
  }
  static bool erase(Shared& map, Key key) { return map.erase(key); }

  static void operations(refrace::Operations<XeniumMap>& op) {
    op("emplace", emplace, &Reference::insert).lock_free();
    op("find", find, &Reference::find).lock_free();
    op("erase", erase, &Reference::erase).lock_free();
  }
};
REFRACE_TARGET(XeniumMap, "xenium-map");
