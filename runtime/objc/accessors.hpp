// What clang's synthesized accessors call. Each offset is that of an instance variable.
#pragma once

#include "types.hpp"

extern "C" {
id objc_getProperty(id self, SEL, std::ptrdiff_t offset, bool atomic);
void objc_setProperty_atomic(id self, SEL, id value, std::ptrdiff_t offset);
void objc_setProperty_atomic_copy(id self, SEL, id value, std::ptrdiff_t offset);
void objc_setProperty_nonatomic(id self, SEL, id value, std::ptrdiff_t offset);
void objc_setProperty_nonatomic_copy(id self, SEL, id value, std::ptrdiff_t offset);

// clang calls these only for an atomic property. The last flag is for a garbage collector.
void objc_getPropertyStruct(void* to, const void* variable, std::ptrdiff_t size, bool, bool);
void objc_setPropertyStruct(void* variable, const void* from, std::ptrdiff_t size, bool, bool);
void objc_getCppObjectAtomic(void* to, const void* variable, void (*copy)(void*, const void*));
void objc_setCppObjectAtomic(void* variable, const void* from, void (*assign)(void*, const void*));
}
