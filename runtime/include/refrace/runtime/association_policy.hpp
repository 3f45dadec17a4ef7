#pragma once

#include <cstdint>

namespace refrace::rt {

// How an association holds its value. The first five have Objective-C's numbers.
enum class Policy : std::uint32_t {
  Assign = 0,           // the bits only; they may dangle
  RetainNonatomic = 1,  // retains; get returns +0
  CopyNonatomic = 3,    // sends `copy`; get returns +0
  Retain = 01401,       // retains; get retains and autoreleases
  Copy = 01403,         // sends `copy`; get retains and autoreleases
  Weak = 01404,         // reads nil once the value is dying; get retains and autoreleases
};

}  // namespace refrace::rt
