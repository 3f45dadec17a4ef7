// A GObject subclass that carries a Payload, with GWeakRef as its weak slot and qdata as its
// associations.
#pragma once

#include <glib-object.h>

#include <refrace/target.hpp>
#include <string>

struct GLibObject {
  struct Node {
    GObject parent;
    refrace::Payload payload;
  };

  // The type is registered once, outside any program.
  struct Process {
    Process() {
      type = g_type_register_static_simple(G_TYPE_OBJECT, "RefraceNode", sizeof(GObjectClass),
                                           init_class, sizeof(Node), nullptr, GTypeFlags{});
      g_type_class_ref(type);
    }
    static void init_class(void* node_class, void* /*data*/) {
      parent_class = static_cast<GObjectClass*>(g_type_class_peek_parent(node_class));
      static_cast<GObjectClass*>(node_class)->finalize = [](GObject* object) {
        reinterpret_cast<Node*>(object)->payload.~Payload();
        parent_class->finalize(object);
      };
    }
    static inline GType type = 0;
    static inline GObjectClass* parent_class = nullptr;
  };

  struct WeakSlot {
    WeakSlot() { g_weak_ref_init(&ref, nullptr); }
    WeakSlot(const WeakSlot&) = delete;
    WeakSlot& operator=(const WeakSlot&) = delete;
    ~WeakSlot() { g_weak_ref_clear(&ref); }
    GWeakRef ref{};
  };

  using Strong = refrace::Handle<Node, g_object_ref, g_object_unref>;
  static constexpr bool prebuilt = true;
  static constexpr bool atomic_weak_load = true;

  static Strong adopt(void* owned) { return Strong(static_cast<Node*>(owned)); }
  static Strong make(refrace::Token token) {
    Strong strong = adopt(g_object_new(Process::type, nullptr));
    new (&strong->payload) refrace::Payload(token);
    return strong;
  }
  static refrace::Payload& payload(const Strong& strong) { return strong->payload; }

  static Strong load_weak(WeakSlot& slot) { return adopt(g_weak_ref_get(&slot.ref)); }
  static void store_weak(WeakSlot& slot, const Strong& value) {
    g_weak_ref_set(&slot.ref, value.get());
  }

  static GQuark quark_of(const void* key) {
    return g_quark_from_string(std::to_string(reinterpret_cast<std::uintptr_t>(key)).c_str());
  }
  static void set_associated(const Strong& owner, const void* key, Strong value) {
    const GDestroyNotify release = value ? g_object_unref : nullptr;
    g_object_set_qdata_full(&owner->parent, quark_of(key), value.release(), release);
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    const auto retain = [](void* value, void* /*data*/) -> void* {
      return value != nullptr ? g_object_ref(value) : nullptr;
    };
    return adopt(g_object_dup_qdata(&owner->parent, quark_of(key), retain, nullptr));
  }
};
