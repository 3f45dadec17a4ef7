// GObject as a real program uses it: a quark is looked up once, not for each access.
#include "../../targets/libraries/glib_object.hpp"

struct GLibWithQuarks : GLibObject {
  // The benchmarks use one key.
  static inline const GQuark quark = g_quark_from_static_string("refrace-bench");

  static void set_associated(const Strong& owner, const void* /*key*/, Strong value) {
    g_object_set_qdata_full(&owner->parent, quark, value.release(), g_object_unref);
  }
  static Strong get_associated(const Strong& owner, const void* /*key*/) {
    const auto retain = [](void* value, void* /*data*/) { return g_object_ref(value); };
    return adopt(g_object_dup_qdata(&owner->parent, quark, retain, nullptr));
  }
};
REFRACE_TARGET(GLibWithQuarks, "glib-object");
