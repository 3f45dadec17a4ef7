// The adapter of a C library: refrace::Handle makes a `Strong` of its two functions.
#include <refrace/target.hpp>

#include "blob.h"

struct Blob {
  using Strong = refrace::Handle<blob, blob_ref, blob_unref>;

  static Strong make(refrace::Token token) {
    const auto destroy = [](void* data) { delete static_cast<refrace::Payload*>(data); };
    return Strong::adopt(blob_new(new refrace::Payload(token), destroy));
  }
  static refrace::Payload& payload(const Strong& strong) {
    return *static_cast<refrace::Payload*>(blob_data(strong.get()));
  }
};
REFRACE_TARGET(Blob, "blob");
