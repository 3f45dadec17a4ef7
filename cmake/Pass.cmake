# What is needed to build the compiler pass, and to compile with it.
include("${CMAKE_CURRENT_LIST_DIR}/Llvm.cmake")

set(REFRACE_LLVM_HEADERS "${REFRACE_LLVM_ROOT}/include")
set(version "")
if(EXISTS "${REFRACE_LLVM_HEADERS}/llvm/Config/llvm-config.h")
  file(STRINGS "${REFRACE_LLVM_HEADERS}/llvm/Config/llvm-config.h" version
       REGEX "^#define LLVM_VERSION_MAJOR ${REFRACE_LLVM_MAJOR}$")
endif()
if(NOT version)
  set(REFRACE_LLVM_HEADERS NOTFOUND)
endif()

# For the files of any target that is searched, after the flags of its sanitizers.
set(REFRACE_TARGET_FLAGS
  -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-sanitize=vptr,function
  # Code that two branches share has no source line.
  -mllvm=-enable-tail-merge=0 -mllvm=-simplifycfg-sink-common=0
  # Only with this does clang tell the pass of no_sanitize("thread").
  -fexperimental-sanitize-metadata=atomics)
list(JOIN REFRACE_TARGET_FLAGS "\", \"" REFRACE_TARGET_FLAGS_IN_QUOTES)

# Compiles these sources of `target` with the pass.
function(refrace_use_pass target)
  set(pass "${REFRACE_LIB_DIR}/pass.so")
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS "-fpass-plugin=${pass}")
  set_property(SOURCE ${ARGN} APPEND PROPERTY OBJECT_DEPENDS "${pass}")
  set_source_files_properties(${ARGN} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  add_dependencies(${target} refrace_pass)
endfunction()
