// The object runtime under one name. bridge.hpp, arc.hpp and box.hpp are included separately.
#pragma once

#include <refrace/runtime/associations.hpp>
#include <refrace/runtime/class_registry.hpp>
#include <refrace/runtime/config.hpp>
#include <refrace/runtime/dump.hpp>
#include <refrace/runtime/handles.hpp>
#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/pools.hpp>
#include <refrace/runtime/properties.hpp>
#include <refrace/runtime/slots.hpp>
#include <refrace/runtime/static_object.hpp>
#include <refrace/runtime/weak_variables.hpp>

namespace refrace::rt {

// Every raw call as a static member, and the handles, for one configuration (config.hpp).
template <class C>
struct Runtime : Objects<C>,
                 WeakVariables<C>,
                 Slots<C>,
                 Associations<C>,
                 Pools<C>,
                 Properties<C>,
                 Messages<C>,
                 Dump<C> {
  using Config = C;
  using ClassRegistry = rt::ClassRegistry<C>;
  using Strong = rt::Strong<C>;
  using Weak = rt::Weak<C>;
  using Unowned = rt::Unowned<C>;
  using Slot = rt::Slot<C>;
  using PoolScope = rt::PoolScope<C>;
};

}  // namespace refrace::rt
