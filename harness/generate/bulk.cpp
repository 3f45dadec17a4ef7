#include "generate/bulk.hpp"

namespace refrace {
namespace {

template <class MaybeConstProgram, class Visit>
void for_each_count(MaybeConstProgram& program, Visit visit) {
  for (auto& block : program.blocks) {
    for (auto& op : block) {
      const auto& operands = op.info().operands;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (operands[i].role == Role::Count) visit(op.arguments[i]);
      }
    }
  }
}

}  // namespace

std::uint64_t bulk_repeats(const Program& program) {
  std::uint64_t repeats = 0;
  for_each_count(program, [&](std::uint32_t count) { repeats += count; });
  return repeats;
}

void shorten_bulk(Program& program, Random& random) {
  constexpr std::uint32_t kSmallCount = 6;
  for_each_count(program, [&](std::uint32_t& count) {
    if (count > kSmallCount) count = random.between(1, kSmallCount);
  });
  for (Block& block : program.blocks) {
    for (Op& op : block) op.expected.reset();
  }
}

}  // namespace refrace
