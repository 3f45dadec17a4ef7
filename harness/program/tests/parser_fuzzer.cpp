// A libFuzzer target: any bytes are refused with a ParseError, or read as a valid program that
// survives being printed and read again.
#include <cstdlib>

#include "program/ops_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace refrace;
  OpsFile file;
  try {
    file = parse_ops({reinterpret_cast<const char*>(data), size});
  } catch (const ParseError&) {
    return 0;
  }
  const std::string text = print_ops(file);
  if (!is_valid(file.program) || print_ops(parse_ops(text)) != text) std::abort();
  return 0;
}
