#include "cli/proving/proof_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "enumerate/vocabulary.hpp"
#include "generate/op_shape.hpp"
#include "program/ops_file.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

std::string print_form(FormId form) {
  Op op{.code = code_of(form)};
  Program program{.blocks = {{op}}};
  const auto& operands = op.info().operands;
  for (std::size_t i = 0; i < operands.size() && operands[i].is_variable(); ++i) {
    program.blocks[kSetup][0].arguments[i] = into_of(form) == Into::Source ? 0 : i;
    program.variables.push_back({operands[i].kind, {}});
  }
  rename_variables(program);
  constexpr const char* kWays[] = {"", "", " over its own object", " over another object"};
  return fmt::format("`{}`{}", print_op(program, program.blocks[kSetup][0]),
                     kWays[static_cast<std::size_t>(into_of(form))]);
}

void describe_likenesses(std::vector<std::string>& assumed, const Learnt& learnt) {
  std::map<std::optional<FormId>, std::vector<std::string>> by_stand_in;
  for (const auto& [form, stand_in] : learnt.stand_ins)
    by_stand_in[stand_in].push_back(print_form(form));
  std::vector<std::string> facts;
  if (learnt.likenesses.objects_are_apart)
    facts.emplace_back("threads on unrelated objects never meet");
  for (const auto& [stand_in, forms] : by_stand_in) {
    facts.push_back(fmt::format("{}: {}",
                                stand_in ? "these do what " + print_form(*stand_in) + " does"
                                         : "these touch nothing shared",
                                fmt::join(forms, ", ")));
  }
  if (facts.empty()) return;
  facts[0] = fmt::format("as in every program of {} operations, {}", kOpsToLearnFrom, facts[0]);
  assumed.insert(assumed.end(), facts.begin(), facts.end());
}

// By name.
std::string print_ops_where(const std::function<bool(OpCode)>& is_listed) {
  std::set<std::string_view> names;
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (!op_info(code).internal && is_listed(code)) names.insert(op_info(code).name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string print_scope(std::uint32_t ops, std::uint32_t threads) {
  return fmt::format("every program of up to {} on {}", counted(ops, "operation"),
                     counted(threads, "thread"));
}

}  // namespace

void describe_programs(Proof& proof, const BuiltTarget& built, const OpSet& excluded) {
  Completeness& claim = *proof.summary.completeness;
  const auto& calls = proof.summary.statistics.counts.calls;
  const auto omit = [&](const char* what, const std::function<bool(OpCode)>& is_listed) {
    const std::string names =
        print_ops_where([&](OpCode code) { return built.supported()[code] && is_listed(code); });
    if (!names.empty()) claim.omits.push_back(fmt::format("{} ({})", what, names));
  };
  omit("what --without names", [&](OpCode code) { return excluded[code]; });
  omit("operations that no such program can call", [&](OpCode code) {
    return is_enumerable(op_info(code)) && !excluded[code] && calls[code] == 0 &&
           claim.is_complete();
  });
  if (built.has("Strong")) {
    omit("bulk operations", [&](OpCode code) { return has_role(op_info(code), Role::Count); });
    claim.omits.emplace_back("destructor scripts");
    claim.model.emplace_back("a set-up with up to 2 objects");
    claim.omits.emplace_back(
        "states that take many handles, more than two cells of a kind, or more than two keys");
    claim.assumed.emplace_back("a thread's handles to one object are alike");
    if (proof.ops > kOpsWithSpareOwners) {
      claim.assumed.push_back(fmt::format(
          "past {} operations, two owners that stay throughout are like one", kOpsWithSpareOwners));
    }
  }
  if (built.has("new_shared")) {
    claim.omits.emplace_back("a container that is larger, as when it must grow");
    claim.model.emplace_back(
        "a set-up with up to 2 calls that add something, keys 0 and 1, and one order of the "
        "values");
  }
  claim.omits.emplace_back("progress, such as lock-freedom");
  claim.omits.emplace_back("thread exit");
  if (built.has("confined"))
    claim.assumed.emplace_back("threads run one after another, as `confined` says");
  if (!proof.has_new_processes)
    claim.omits.emplace_back("races in what the target does only once in a process");
  if (proof.threads_are_alike) claim.assumed.emplace_back("threads are alike");
  describe_likenesses(claim.assumed, proof.learnt);
}

std::string print_proof(const Proof& proof) {
  constexpr std::size_t kLabelWidth = 15;
  const Summary& summary = proof.summary;
  const Completeness& claim = *summary.completeness;
  std::string text = wrapped(
      fmt::format("{}: {}, in {}", clipped(summary.target, kColumns),
                  claim.is_complete()        ? "proved for " + print_scope(proof.ops, proof.threads)
                  : summary.findings.empty() ? "no verdict"
                                             : counted(summary.findings.size(), "finding"),
                  summary.seconds < 100 ? fmt::format("{:.1f} s", summary.seconds)
                                        : print_duration(summary.seconds)));
  const auto row = [&](std::string_view label, const std::string& value) {
    text += wrapped(value, fmt::format("  {:<{}}", label, kLabelWidth));
  };
  if (!claim.is_complete()) {
    row("incomplete", claim.why_not);
    row("reached", proof.ops_reached() != 0
                       ? print_scope(proof.ops_reached(), proof.threads) + " is clean"
                       : "no size of program is complete");
  }
  std::vector<std::string> by_size;
  by_size.reserve(proof.sizes.size());
  for (const Proof::Size& size : proof.sizes) {
    by_size.push_back(fmt::format("{} of {}", with_commas(size.programs), by_size.size() + 1));
  }
  row("programs", fmt::format("{} ({})", with_commas(proof.programs()), fmt::join(by_size, ", ")));
  row("executions", with_commas(summary.statistics.executions));
  row("operations",
      print_ops_where([&](OpCode code) { return summary.statistics.counts.calls[code] != 0; }));
  text += print_caveats(summary, kLabelWidth);
  return text;
}

std::string proof_json(const Proof& proof) {
  using Json = nlohmann::ordered_json;
  Json json = Json::parse(summary_json(proof.summary));
  json["programs"] = proof.programs();
  json["ops"] = proof.ops;
  json["threads"] = proof.threads;
  json["ops_reached"] = proof.ops_reached();
  json["sizes"] = Json::array();
  for (const Proof::Size& size : proof.sizes) {
    json["sizes"].push_back({{"ops", json["sizes"].size() + 1},
                             {"programs", size.programs},
                             {"executions", size.executions},
                             {"seconds", size.seconds},
                             {"complete", size.is_complete}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
