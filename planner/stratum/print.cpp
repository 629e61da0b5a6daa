#include "planner/stratum/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>

#include "frontend/print.hpp"

namespace warplog::planner {
namespace {

using relational::StepKind;

constexpr std::array kTests{"=", "!=", "<", "<="};
constexpr std::array kSummaries{"", "least", "greatest", "sum"};

class PipelinePrinter {
 public:
  PipelinePrinter(const Pipeline& pipeline, const Schema& schema, const SymbolText& symbol_text)
      : rule_(*pipeline.variant.rule), schema_(schema), symbol_text_(symbol_text) {}

  [[nodiscard]] std::string stage(const Stage& stage) const {
    constexpr std::array kVersions{"", "delta ", "old ", "unanswered "};
    const relational::Step& step = stage.step;
    const char* version = kVersions[static_cast<std::size_t>(step.version)];
    const std::vector<std::string> inputs = terms(stage.inputs);
    switch (step.kind) {
      case StepKind::Scan:
        return stage.relation == relational::kNoRelation ? "once" : fmt::format("scan {}{}", version, atom(stage));
      case StepKind::Multiply:
        return fmt::format("multiply {}{}", step.version == relational::Version::Delta ? "growing " : "", atom(stage));
      case StepKind::Expand:
        if (stage.index.value().holding == Holding::Bits)
          return fmt::format("merge the bit rows of {} by ({})", atom(stage), inputs[0]);
        return fmt::format("expand {}{} by ({}){}", version, atom(stage), fmt::join(inputs, ", "),
                           step.sieve == 0 ? "" : ", sieved");
      case StepKind::Search:
        return fmt::format("search {}{} {}{}", version, atom(stage), bounds(stage), step.descends ? ", downwards" : "");
      case StepKind::Summarise:
        return fmt::format("let {} = the {} {} {}", variable(stage.outputs[0].variable), summary(stage.index.value()),
                           schema_[stage.relation].name, bounds(stage));
      case StepKind::Segments:
        return fmt::format("let {} = the segments of {}", variable(stage.outputs[0].variable),
                           schema_[stage.relation].name);
      case StepKind::InSequence:
        return fmt::format("filter {} in range({})", inputs.back(), fmt::join(inputs.begin(), inputs.end() - 1, ", "));
      case StepKind::Track:
        return "until the first match";
      case StepKind::Found:
        return "match";
      case StepKind::Probe:
        return fmt::format("probe {}{}", step.negated ? "!" : "", atom(stage));
      case StepKind::Measure:
        return fmt::format("let {} = the run in {} by ({})", variable(stage.outputs[0].variable),
                           schema_[stage.relation].name, fmt::join(inputs, ", "));
      case StepKind::Constant:
        return fmt::format("let {} = {}", variable(stage.outputs[0].variable), inputs[0]);
      case StepKind::Compute:
        return fmt::format("let {} = {}({})", variable(stage.outputs[0].variable), frontend::spelling(step.operation),
                           fmt::join(inputs, ", "));
      case StepKind::Filter:
        return fmt::format("filter {} {} {}", inputs[0], kTests[static_cast<std::size_t>(step.test)], inputs[1]);
      case StepKind::Distinct:
        return fmt::format("distinct ({})", fmt::join(inputs, ", "));
      case StepKind::Emit:
        return fmt::format("emit {}({})", schema_[stage.relation].name, fmt::join(inputs, ", "));
      case StepKind::Enumerate:
        return fmt::format("each {} in range({})", variable(stage.outputs[0].variable), fmt::join(inputs, ", "));
      case StepKind::Round:
        return fmt::format("let {} = the round", variable(stage.outputs[0].variable));
      case StepKind::Pack:
        return fmt::format("let {} = [{}]", variable(stage.outputs[0].variable), fmt::join(inputs, ", "));
      case StepKind::Unpack:
        return fmt::format("unpack {} as {}", inputs[0], atom(stage));
      case StepKind::Ask:
        return fmt::format("ask {} = {}({})", variable(stage.outputs[0].variable), schema_[stage.relation].name,
                           fmt::join(inputs, ", "));
      case StepKind::Alive:
        return fmt::format("filter {} is alive", inputs[0]);
      case StepKind::Loses:
        return fmt::format("filter {} loses its key", inputs[0]);
      case StepKind::Improves:
        return fmt::format("filter {} improves on {}", inputs.back(), atom(stage));
      case StepKind::Fold:
        return fmt::format("fold {} into {}", inputs[1], schema_[stage.relation].name);
      case StepKind::Kill:
        return fmt::format("remove {}", inputs[0]);
      default:
        return "raise an error";
    }
  }

 private:
  [[nodiscard]] std::string variable(VariableId id) const {
    return id < rule_.variables.size() ? rule_.variables[id].name : fmt::format("${}", id - rule_.variables.size());
  }

  [[nodiscard]] std::string term(const Term& term) const {
    if (term.is_variable()) return variable(term.variable());
    if (term.kind == Kind::Symbol) return fmt::format("{:?}", symbol_text_(term.value));
    if (term.kind == Kind::Float) return fmt::to_string(relational::same_bits<double>(term.value));
    return term.kind == Kind::Unsigned ? fmt::to_string(static_cast<u64>(term.value)) : fmt::to_string(term.value);
  }

  [[nodiscard]] std::vector<std::string> terms(const std::vector<Term>& list) const {
    std::vector<std::string> texts;
    texts.reserve(list.size());
    for (const Term& each : list) texts.push_back(term(each));
    return texts;
  }

  static std::string summary(const IndexKey& index) {
    return index.summary == relational::Summary::None
               ? "count of"
               : fmt::format("{} of #{} in", kSummaries[static_cast<std::size_t>(index.summary)],
                             index.summarised.number + 1);
  }

  /// Columns are named by their places, as `#2`.
  [[nodiscard]] std::string bounds(const Stage& stage) const {
    const IndexKey& index = stage.index.value();
    const std::vector<std::string> inputs = terms(stage.inputs);
    auto input = inputs.begin() + std::popcount(stage.key);
    const std::string key = fmt::format("by ({})", fmt::join(inputs.begin(), input, ", "));
    std::vector<std::string> texts;
    for (const relational::Bound bound : std::span(stage.step.bounds, stage.step.bound_count)) {
      const std::string limit = *input++;
      std::string sum = fmt::format("{}#{}", bound.is_negated ? "-" : "",
                                    (bound.is_on_summary ? index.summarised : index.order).number + 1);
      if (bound.has_offset) sum += " + " + *input++;
      texts.push_back(fmt::format("{} {} {}", bound.is_lower ? limit : sum,
                                  kTests[static_cast<std::size_t>(bound.test)], bound.is_lower ? sum : limit));
    }
    return fmt::format("{} where {}", key, fmt::join(texts, ", "));
  }

  [[nodiscard]] std::string atom(const Stage& stage) const {
    const Signature& relation = schema_[stage.relation];
    std::vector<std::string> columns(relation.columns.size(), "_");
    auto input = stage.inputs.begin();
    for (std::size_t column = 0; column < columns.size() && stage.key != 0; ++column)
      if ((stage.key & column_bit(column)) != 0) columns[column] = term(*input++);
    std::string row;
    for (const Output& output : stage.outputs)
      (output.column == relational::kRowNumber ? row : columns[output.column]) = variable(output.variable);
    return fmt::format("{}({}){}{}", relation.name, fmt::join(columns, ", "), row.empty() ? "" : " at ", row);
  }

  const Rule& rule_;
  const Schema& schema_;
  const SymbolText& symbol_text_;
};

}  // namespace

std::vector<std::string> describe_stages(const Pipeline& pipeline, const Schema& schema,
                                         const SymbolText& symbol_text) {
  const PipelinePrinter printer(pipeline, schema, symbol_text);
  std::vector<std::string> texts;
  texts.reserve(pipeline.stages.size());
  for (const Stage& stage : pipeline.stages) texts.push_back(printer.stage(stage));
  return texts;
}

std::string to_string(const Plan& plan, const Schema& schema, const SymbolText& symbol_text) {
  std::string text;
  for (const Pipeline& pipeline : plan.pipelines) {
    const frontend::Position& position = pipeline.variant.rule->position;
    text += fmt::format("  {}:{}\n", position.file, position.line);
    const PipelinePrinter printer(pipeline, schema, symbol_text);
    for (const Stage& stage : pipeline.stages) {
      const bool joins = stage.relation != relational::kNoRelation &&
                         (relational::opens_level(stage.step.kind) || stage.step.kind == StepKind::Probe);
      text += fmt::format("    {}{}\n", printer.stage(stage), joins ? fmt::format("  ~{:.2g}", stage.rows) : "");
    }
  }
  return text;
}

std::string_view to_string(relational::TableKind kind) {
  constexpr std::array kNames{"bitmap", "packed hash", "row hash", "cache", "no set"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string to_string(const IndexKey& key, const Schema& schema) {
  const Signature& relation = schema[key.relation];
  constexpr std::array kHoldings{"_", "value", "chosen", "value", "bits"};
  std::vector<std::string_view> columns;
  for (std::size_t column = 0; column < relation.columns.size(); ++column)
    columns.emplace_back((key.columns & column_bit(column)) != 0 ? "key"
                                                                 : kHoldings[static_cast<std::size_t>(key.holding)]);
  if (key.holding == Holding::OrderedRun) columns[key.order.number] = "ordered";
  if (key.summary != relational::Summary::None && key.summarised.number != key.order.number)
    columns[key.summarised.number] = kSummaries[static_cast<std::size_t>(key.summary)];
  return fmt::format("{}({})", relation.name, fmt::join(columns, ", "));
}

}  // namespace warplog::planner
