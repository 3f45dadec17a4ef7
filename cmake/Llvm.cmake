# The tools and headers of the LLVM that the compiler is part of. Another's may be older than its
# objects, or lay its classes out differently.
include_guard()
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-resource-dir OUTPUT_VARIABLE resources
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# That is ROOT/lib/clang/MAJOR.
cmake_path(SET REFRACE_LLVM_ROOT NORMALIZE "${resources}/../../..")
string(REGEX MATCH "^[0-9]+" REFRACE_LLVM_MAJOR "${CMAKE_CXX_COMPILER_VERSION}")

# refrace_find_llvm_tool(VARIABLE NAME [OTHER_NAME...])
function(refrace_find_llvm_tool variable name)
  find_program(${variable} NAMES ${name} HINTS "${REFRACE_LLVM_ROOT}/bin" NO_DEFAULT_PATH)
  find_program(${variable} NAMES ${name}-${REFRACE_LLVM_MAJOR} ${name} ${ARGN} REQUIRED)
endfunction()
