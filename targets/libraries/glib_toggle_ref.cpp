// What a garbage-collected language's binding does: it holds each object by a toggle reference,
// runs its own code when another owner appears, and lets go of the object in a collection.
#include <algorithm>
#include <mutex>
#include <vector>

#include "glib_object.hpp"

struct GLibToggleRef : GLibObject {
  static inline std::mutex mutex;
  static inline std::vector<GObject*> wrapped;

  static void toggled(void* /*data*/, GObject* object, gboolean is_last) {
    if (is_last == FALSE) reinterpret_cast<Node*>(object)->payload.run_script();
  }

  static Strong make(refrace::Token token) {
    Strong strong = GLibObject::make(token);
    g_object_add_toggle_ref(&strong->parent, toggled, nullptr);
    const std::lock_guard lock(mutex);
    wrapped.push_back(&strong->parent);
    return strong;
  }

  static GObject* take_garbage() {
    const std::lock_guard lock(mutex);
    const auto garbage = std::ranges::find_if(
        wrapped, [](GObject* object) { return g_atomic_int_get(&object->ref_count) == 1; });
    if (garbage == wrapped.end()) return nullptr;
    GObject* object = *garbage;
    wrapped.erase(garbage);
    return object;
  }

  static void collect() {
    while (GObject* object = take_garbage()) g_object_remove_toggle_ref(object, toggled, nullptr);
  }
};
REFRACE_TARGET(GLibToggleRef, "glib-toggle-ref");
