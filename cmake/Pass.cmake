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

# The flags of each build but for the pass, which both the command and the plain fuzzers take.
set(REFRACE_PROCESSOR_FLAGS "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(REFRACE_PROCESSOR_FLAGS -mcx16)
endif()
set(searched -gline-tables-only -fsanitize-coverage=inline-8bit-counters,pc-table)
set(REFRACE_RACE_FLAGS ${searched} -fsanitize=thread ${REFRACE_TARGET_FLAGS})
set(REFRACE_MEMORY_FLAGS ${searched} -fsanitize=address,undefined -fno-sanitize-recover=all
                         ${REFRACE_TARGET_FLAGS})
# For harness/hooks/heap_reuse.cpp.
set(wrapped malloc free _Znwm _ZnwmSt11align_val_t _ZdlPv _ZdlPvm _ZdlPvSt11align_val_t
            _ZdlPvmSt11align_val_t)
list(TRANSFORM wrapped PREPEND -Wl,--wrap=)
set(REFRACE_MEMORY_LINK_FLAGS -fsanitize=address,undefined ${wrapped})

# Compiles these sources of `target` with the pass.
function(refrace_use_pass target)
  set(pass "${REFRACE_LIB_DIR}/pass.so")
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS "-fpass-plugin=${pass}")
  set_property(SOURCE ${ARGN} APPEND PROPERTY OBJECT_DEPENDS "${pass}")
  set_source_files_properties(${ARGN} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  add_dependencies(${target} refrace_pass)
endfunction()
