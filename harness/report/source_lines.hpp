// Whose code a line of source is, and so which line of a stack a report names.
#pragma once

#include <string>
#include <vector>

#include "report/sanitizer_log.hpp"

namespace refrace {

// The files and modules that only do what the user's code asks of them: the C and C++ libraries,
// other wrappers of atomics, GoogleTest, and refrace's headers. The standard library's counted
// pointers are not among them, since they are targets. It is an expression for both std::regex and
// Python.
inline constexpr const char* kNotTheUsersCode =
    R"(/c\+\+/(v1|[0-9][0-9.]*)/(?!.*shared_(ptr|count))|/library/(core|std|alloc)/src/(?!sync\.rs))"
    R"(|/lib/clang/|compiler-rt/|/usr/include/([^/]*/)?bits/|/boost/atomic/|/QtCore/q[a-z]*atomic)"
    R"(|/(gtest|gmock)/(internal/)?(gtest|gmock)[^/]*$|/google(test|mock)/src/)"
    R"(|refrace/(detail/|(payload|handle)\.hpp)|/lib(c|m|stdc\+\+|c\+\+|c\+\+abi|gcc_s|atomic)\.so)";

// What a report shows of a stack: the user's lines or, if it has none, the target's.
std::vector<SourceLine> shown_lines(const std::vector<SourceLine>& lines);
// Without the lines of the harness, and of a few wrappers such as std::atomic. Signatures are made
// of these and are stored, so what this leaves out must not change.
std::vector<SourceLine> target_lines(const std::vector<SourceLine>& lines);

// An Item counts as a payload too.
bool is_payload_line(const SourceLine& line);
bool is_item_line(const SourceLine& line);
std::string print_place(const SourceLine& line);
// The innermost of the shown lines, or else of all. There must be one.
const SourceLine& own_line_of(const std::vector<SourceLine>& lines);
std::string print_own_place(const std::vector<SourceLine>& lines);

}  // namespace refrace
