refrace_test(primitives SOURCES descriptors_test.cpp fixture.cpp futex_test.cpp locks_test.cpp
             signals_test.cpp time_test.cpp waits_test.cpp LAYERS hooks)
target_link_libraries(primitives_test PRIVATE GTest::gmock)
