# build-fuzzer.sh compiles the engine with a fuzzing service's compiler. So an installation has it
# and the engine's sources, laid out as they are here.
install(DIRECTORY corpus fuzz harness DESTINATION share/refrace USE_SOURCE_PERMISSIONS
        PATTERN "*_test.cpp" EXCLUDE REGEX "/(harness|fuzz)/([a-z_]+/)?tests$" EXCLUDE
        REGEX "/harness/(pages|report|shrink|spelling|text)$" EXCLUDE)
install(FILES cmake/Layers.cmake cmake/Llvm.cmake cmake/Pass.cmake cmake/Seal.cmake
              cmake/Tests.cmake cmake/engine.symbols
        DESTINATION share/refrace/cmake)
install(FILES targets/runtime/families/CMakeLists.txt
        DESTINATION share/refrace/targets/runtime/families)
