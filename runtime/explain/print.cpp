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
    default:
      return "";
  }
}

}  // namespace

std::string to_string(const Proof& proof) {
  struct Line {
    std::size_t step = 0;
    std::string lead;
    std::string lead_of_premises;
  };
  std::string text;
  std::vector<bool> is_shown(proof.steps.size());
  for (std::vector<Line> open(proof.steps.empty() ? 0 : 1); !open.empty();) {
    const Line line = std::move(open.back());
    open.pop_back();
    const Proof::Step& step = proof.steps.at(line.step);
    const bool repeats = is_shown[line.step] && !step.premises.empty();
    is_shown[line.step] = true;
    text += line.lead + step.text + (repeats ? "  (shown above)" : remark(step)) + '\n';
    if (repeats) continue;
    for (const std::size_t& premise : step.premises | std::views::reverse) {
      const bool is_last = &premise == &step.premises.back();
      open.push_back({premise, line.lead_of_premises + (is_last ? "└─ " : "├─ "),
                      line.lead_of_premises + (is_last ? "   " : "│  ")});
    }
  }
  return text;
}

std::string to_string(const WhyNot& why_not) {
  if (why_not.holds) return why_not.fact + " holds\n";
  std::string text =
      why_not.fact + (why_not.attempts.empty() ? " is not given, and has no rule\n" : " is not given, and\n");
  for (const auto& [rule, passed, failed] : why_not.attempts) {
    text += fmt::format("{}:{}: {}\n", rule.file, rule.line, rule.text);
    for (const std::string& part : passed) text += "├─ holds: " + part + '\n';
    text += failed.empty() ? "└─ derives it, but subsumption, a choice or a size limit keeps it out\n"
                           : "└─ fails: " + failed + '\n';
  }
  return text;
}

}  // namespace warplog
