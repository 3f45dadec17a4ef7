// The objects that the C++ library keeps for the whole process.
#pragma once

namespace refrace {

// The standard streams, or the library's own statics, such as the facets of the classic locale. The
// standard lets all threads use them, though the library's inline code fills their caches, and
// resets a stream's width, with plain writes.
bool is_in_cxx_librarys_statics(const volatile void* address);

}  // namespace refrace
