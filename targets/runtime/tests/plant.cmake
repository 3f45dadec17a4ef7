# Shows that each family's oracle can fail. Copies the runtime to WORK, plants the bugs below in the
# copy, each behind a switch so that one build serves them all, and has REFRACE find each with the
# programs of corpus/runtime. With FUZZ set to a number of executions, it fuzzes instead.
#
#   cmake -DREFRACE=... -DSOURCE=... -DWORK=... [-DFUZZ=N] -P plant.cmake
cmake_minimum_required(VERSION 3.25)

set(copy "${WORK}/runtime")
set(headers include/refrace/runtime)
set(planted)

function(plant name adapter file old new)
  if(NOT DEFINED text_${file})
    file(READ "${SOURCE}/runtime/${file}" text_${file})
  endif()
  string(FIND "${text_${file}}" "${old}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "${name}: runtime/${file} no longer has `${old}`")
  endif()
  string(REPLACE "BUG" "planted(\"${name}\")" new "${new}")
  string(REPLACE "${old}" "${new}" text "${text_${file}}")
  set(text_${file} "${text}" PARENT_SCOPE)
  set(adapter_${name} ${adapter} PARENT_SCOPE)
  set(planted ${planted} ${name} PARENT_SCOPE)
endfunction()

plant(drain_stops_at_new_page runtime src/pool_stack.cpp
      "    if (!is_boundary(entry)) error.attempt([&] { release_(from_word(entry)); });"
      "const Page* page = top_;
       if (!is_boundary(entry)) error.attempt([&] { release_(from_word(entry)); });
       if (BUG && top_ != page) break;")
plant(pop_inside_its_drain runtime src/pool_stack.cpp
      "if (boundary <= draining_)" "if (!BUG && boundary <= draining_)")
plant(claim_keeps_slot runtime src/pool_stack.cpp
      "  parked_ = nullptr;\n  return true;" "if (!BUG) parked_ = nullptr; return true;")
plant(no_drain_at_exit runtime src/pool_stack.cpp
      "if (std::exchange(exit_drain_due_, true))" "if (BUG || std::exchange(exit_drain_due_, true))")
plant(unowned_load_never_fatal runtime ${headers}/objects.hpp
      "if (try_retain(x) != x)" "if (try_retain(x) != x && (x = nullptr, !BUG))")
plant(weak_immortal_is_nil runtime ${headers}/detail/targets.hpp
      "if (!has_header(x)) return to_word(x);" "if (!has_header(x)) return BUG ? 0 : to_word(x);")
plant(nonatomic_get_retains runtime ${headers}/detail/association_store.hpp
      "const bool retain = always ||"
      "const bool retain = always || (BUG && held.policy == Policy::RetainNonatomic) ||")
plant(escape_unreported runtime ${headers}/detail/teardown.hpp
      "read(x).strong() != 0)" "read(x).strong() != 0 && !BUG)")
plant(weak_move_copies runtime ${headers}/weak_variables.hpp
      "    fill(to, exchange(from, 0));"
      "if (BUG) return weak_copy(to, from); fill(to, exchange(from, 0));")
plant(exchange_ignores_expected runtime ${headers}/detail/slot_steps.hpp
      "return word == to_word(expected);" "return BUG || word == to_word(expected);")
plant(limit_off_by_one runtime ${headers}/detail/counting.hpp
      "counts.strong() >= C::kStrongMax" "counts.strong() >= C::kStrongMax + (BUG ? 1 : 0)")
plant(nil_owner_accepted runtime ${headers}/associations.hpp
      "if (value != nullptr) fatal" "if (value != nullptr && !BUG) fatal")
plant(subclass_cache_kept runtime src/class_table.cpp
      "if (cls->first_subclass != nullptr) {" "if (cls->first_subclass != nullptr && !BUG) {")
plant(miss_forgotten runtime src/class_table.cpp
      "search(cls, selector, true);" "search(cls, selector, !BUG);")
plant(initialize_not_awaited runtime src/class_table.cpp
      "      contents_->initializer_finished.wait(lock);"
      "if (BUG) return; contents_->initializer_finished.wait(lock);")
plant(equal_ignores_foreign runtime ${headers}/bridge.hpp
      "if (other == nullptr) return" "if (other == nullptr && !BUG) return")
plant(make_mut_ignores_weak arc ${headers}/detail/shared_counts.hpp
      "acquire) != 1) return Sharing::WeakOnly;" "acquire) != 1 && !BUG) return Sharing::WeakOnly;")
plant(into_inner_in_two_steps arc ${headers}/arc.hpp
      "    Block* block = detach();\n"
      "if (BUG) { auto value = try_unwrap(); reset(); return value; } Block* block = detach();")
plant(box_assignment_leaks arc ${headers}/box.hpp
      "    delete std::exchange(value_, std::move(other)"
      "if (BUG) value_ = nullptr; delete std::exchange(value_, std::move(other)")

# Only a file whose text has changed is written, so that a second run compiles nothing.
function(write_if_changed path text)
  if(EXISTS "${path}")
    file(READ "${path}" present)
  endif()
  if(NOT "${present}" STREQUAL "${text}")
    file(WRITE "${path}" "${text}")
  endif()
endfunction()

file(GLOB_RECURSE files RELATIVE "${SOURCE}/runtime" "${SOURCE}/runtime/include/*"
     "${SOURCE}/runtime/src/*")
foreach(file IN LISTS files)
  if(NOT DEFINED text_${file})
    file(READ "${SOURCE}/runtime/${file}" text_${file})
  endif()
  write_if_changed("${copy}/${file}" "${text_${file}}")
endforeach()

file(GLOB sources_runtime "${copy}/src/*.cpp")
set(sources_arc "${copy}/src/fatal.cpp" "${copy}/src/spin_lock.cpp")
set(programs_runtime objects)
set(programs_arc shared)

function(expect status bug adapter)
  set(search --programs "${SOURCE}/corpus/runtime/${programs_${adapter}}" --executions 6000)
  if(FUZZ AND status EQUAL 1)
    set(search --executions ${FUZZ} --time 10m)
  endif()
  set(ENV{PLANTED} ${bug})
  execute_process(
    COMMAND "${REFRACE}" check "${SOURCE}/targets/runtime/adapters/${adapter}.cpp" ${search}
            --profile memory --seed 1 --jobs 1 --json --out "${WORK}/out" --
            -DREFRACE_VARIANT=LockFree "-I${copy}/include" -include
            "${CMAKE_CURRENT_LIST_DIR}/planted.hpp" ${sources_${adapter}}
    RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT result EQUAL status)
    message(SEND_ERROR "${bug}: exit status ${result}, not ${status}\n${errors}")
  elseif(status EQUAL 1)
    string(JSON kind GET "${output}" findings 0 kind)
    string(JSON executions GET "${output}" executions)
    message(STATUS "${bug}: ${kind} after ${executions} executions")
  endif()
endfunction()

expect(0 none runtime)
expect(0 none arc)
foreach(bug IN LISTS planted)
  expect(1 ${bug} ${adapter_${bug}})
endforeach()
