#include <fmt/format.h>

#include <ranges>

#include "warplog/explanation.hpp"

namespace warplog {
namespace {

std::string remark(const Proof::Step& step) {
  switch (step.reason) {
    case Proof::Reason::Given:
      return "  (given)";
    case Proof::Reason::Rule:
      return fmt::format("  ({}:{}: {})", step.rule.file, step.rule.line, step.rule.text);
    case Proof::Reason::Equivalence:
      return "  (by equivalence)";
    case Proof::Reason::Cut:
      return "  (... cut at this depth)";
    case Proof::Reason::Negation:
      return "  (no such row)";
    case Proof::Reason::Aggregate:
      return step.relation.empty() ? "" : "  (the least upper bound of what its rules derive)";
    default:
      return "";
  }
}

/// For each step, the least number of levels above it.
std::vector<std::size_t> depths_of(const Proof& proof) {
  std::vector<std::size_t> depths(proof.steps.size());
  std::vector<std::size_t> met(proof.steps.empty() ? 0 : 1);
  for (std::size_t at = 0; at < met.size(); ++at) {
    for (const std::size_t premise : proof.steps[met[at]].premises) {
      if (premise == 0 || depths.at(premise) != 0) continue;
      depths[premise] = depths[met[at]] + 1;
      met.push_back(premise);
    }
  }
  return depths;
}

}  // namespace

/// A fact that is needed twice has its premises where it is nearest the root, so the tree is no deeper than its cut.
std::string to_string(const Proof& proof) {
  struct Line {
    std::size_t step = 0;
    std::size_t depth = 0;
    std::string lead;
    std::string lead_of_premises;
  };
  const std::vector<std::size_t> depths = depths_of(proof);
  std::string text;
  std::vector<bool> is_shown(proof.steps.size());
  for (std::vector<Line> open(proof.steps.empty() ? 0 : 1); !open.empty();) {
    const Line line = std::move(open.back());
    open.pop_back();
    const Proof::Step& step = proof.steps[line.step];
    if (!step.premises.empty() && (is_shown[line.step] || line.depth > depths[line.step])) {
      text += line.lead + step.text + (is_shown[line.step] ? "  (shown above)\n" : "  (shown below)\n");
      continue;
    }
    is_shown[line.step] = true;
    text += line.lead + step.text + remark(step) + '\n';
    for (const std::size_t& premise : step.premises | std::views::reverse) {
      const bool is_last = &premise == &step.premises.back();
      open.push_back({premise, line.depth + 1, line.lead_of_premises + (is_last ? "└─ " : "├─ "),
                      line.lead_of_premises + (is_last ? "   " : "│  ")});
    }
  }
  return text;
}

std::string to_string(const WhyNot& why_not) {
  if (why_not.holds) return why_not.fact + " holds\n";
  if (why_not.is_given) return why_not.fact + " is given, but subsumption or a choice keeps it out\n";
  std::string text =
      why_not.fact + (why_not.attempts.empty() ? " is not given, and has no rule\n" : " is not given, and\n");
  for (const auto& [rule, passed, failed] : why_not.attempts) {
    text += fmt::format("{}:{}: {}\n", rule.file, rule.line, rule.text);
    for (const std::string& part : passed) text += "├─ holds: " + part + '\n';
    text += failed.empty() ? "└─ its body holds, so subsumption, a choice, a size limit or autoinc keeps the fact out\n"
                           : "└─ fails: " + failed + '\n';
  }
  return text;
}

}  // namespace warplog
