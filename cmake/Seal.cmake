include("${CMAKE_CURRENT_LIST_DIR}/Llvm.cmake")
find_program(REFRACE_LD NAMES ld.bfd REQUIRED)
refrace_find_llvm_tool(REFRACE_OBJCOPY llvm-objcopy objcopy)

# Links object libraries into one object in which every symbol but those of engine.symbols is local, with its
# own copy of libstdc++. It then shares no inline or template function with the instrumented target,
# of which the linker would keep one copy for both, and has its own allocator.
function(refrace_seal engine)
  set(objects)
  foreach(layer IN LISTS ARGN)
    list(APPEND objects "$<TARGET_OBJECTS:${layer}>")
  endforeach()
  set(symbols "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/engine.symbols")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.a
                  OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  add_custom_command(
    OUTPUT "${engine}"
    COMMAND "${REFRACE_LD}" -r --force-group-allocation --strip-debug -o engine-whole.o ${objects}
            "$<TARGET_FILE:Boost::thread>" "$<TARGET_FILE:Boost::context>" "${libstdcxx}"
    COMMAND "${REFRACE_OBJCOPY}" --wildcard "--keep-global-symbols=${symbols}" engine-whole.o
            engine-sealed.o
    # See REFRACE_RUNTIME_HOOK.
    COMMAND sh -c "\"$0\" engine-sealed.o | sed -n 's/.* \\(refrace_as_\\(.*\\)\\)/\\1 \\2/p' >engine.renames"
            "${CMAKE_NM}"
    COMMAND "${REFRACE_OBJCOPY}" --redefine-syms=engine.renames engine-sealed.o "${engine}"
    DEPENDS ${ARGN} ${objects} "${symbols}"
    COMMENT "Linking the engine"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
