#include "cluster/planning/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cluster/planning/local_numbers.hpp"
#include "planner/partition/pivots.hpp"

namespace warplog::cluster {
namespace {

using planner::Atom;
using planner::Read;
using planner::Rule;
using planner::Term;
using Kind = Distribution::Kind;
/// For each of a stratum's relations, the copy that its rows are meant for.
using Homes = std::map<RelationId, Distribution>;

class Costs {
 public:
  explicit Costs(const PlacementContext& context) : context_(context), statistics_(context.statistics) {}

  [[nodiscard]] double rows(RelationId id) const { return static_cast<double>(statistics_.rows(id)); }

  [[nodiscard]] double of_copy(RelationId id, const Distribution& distribution) const {
    const bool is_small = statistics_.rows(id) < context_.settings.split_rows;
    // Keeping a large relation whole is what spreading is meant to avoid.
    const double weight = is_small ? 0.25 : distribution.kind == Kind::OnAll ? 3 : 1;
    return rows(id) * statistics_.load(id, distribution) * weight * (context_.has_copy(id, distribution) ? 0.5 : 1);
  }

  /// Several ranks derive and send the same row.
  [[nodiscard]] double of_sending(double rows) const { return rows * std::min(1.0, 2.0 / statistics_.ranks()); }

  /// A seed rule gives a recursion only its first rows.
  [[nodiscard]] double rows_derived(const PlacedRule& placed, bool is_in_recursion) const {
    if (!placed.derives()) return 0;
    double most = 0;
    for (const Atom& atom : placed.rule->body.atoms) most = std::max(most, rows(atom.relation));
    const double all = rows(placed.rule->head.relation);
    return is_in_recursion && !placed.is_recursive ? std::min(all, most) : all;
  }

  /// The work is as uneven as the largest atom that is split. Each rank also indexes or scans those that are not.
  [[nodiscard]] double of_work(const PlacedRule& placed, bool is_in_recursion) const {
    double load = placed.rule->starts_at_first_atom ? 1.0 / statistics_.ranks() : 1;
    double largest = -1;
    double whole = 0;
    const std::vector<Atom>& atoms = placed.rule->body.atoms;
    for (std::size_t at = 0; at < atoms.size(); ++at) {
      const Distribution& read = placed.reads[at];
      if (read.kind == Kind::OnAll) whole += rows(atoms[at].relation);
      if (!read.is_split() || read.copies_heavy_keys || rows(atoms[at].relation) <= largest) continue;
      largest = rows(atoms[at].relation);
      load = statistics_.load(atoms[at].relation, read);
    }
    return std::max({largest, whole, rows_derived(placed, is_in_recursion)}) * load + whole / 8;
  }

 private:
  const PlacementContext& context_;
  GlobalStatistics& statistics_;
};

class Placer {
 public:
  Placer(const planner::Stratum& stratum, const PlacementContext& context)
      : stratum_(stratum), context_(context), statistics_(context.statistics), costs_(context) {
    for (const std::vector<Rule>* rules : {&stratum.loop_rules, &stratum.seed_rules})
      for (const Rule& rule : *rules) list_options(rule, rules == &stratum.loop_rules);
  }

  /// Starts from the most even columns and from each pivot, and then tries others for the largest relations.
  Placement run() {
    constexpr std::size_t kMostVaried = 4;
    Homes even;
    for (const RelationId id : stratum_.relations)
      even[id] =
          std::ranges::min(homes_for(id), {}, [&](const Distribution& home) { return statistics_.load(id, home); });
    for (const planner::KeyColumns& pivot : planner::find_pivots(stratum_, context_.schema)) {
      Homes homes;
      for (const auto& [id, column] : pivot) homes[id] = Distribution::split_by(column);
      consider(homes);
    }
    consider(even);
    std::vector<RelationId> largest = stratum_.relations;
    std::ranges::stable_sort(largest, std::greater{}, [&](RelationId id) { return statistics_.rows(id); });
    largest.resize(std::min(largest.size(), kMostVaried));
    for (const RelationId id : largest)
      for (const Distribution& home : homes_for(id)) {
        Homes homes = best_homes_;
        if (std::exchange(homes[id], home) != home) consider(homes);
      }
    return std::move(best_);
  }

 private:
  struct Options {
    std::vector<Read> reads;
    std::vector<PlacedRule> ways;
  };

  /// A row and all that may delete it must be on one rank.
  [[nodiscard]] bool may_split(RelationId id, u32 column) const {
    return !context_.schema[id].is_list && std::ranges::all_of(stratum_.deletion_rules, [&](const Rule& rule) {
      if (rule.head.relation != id) return true;
      if (rule.choice) return planner::key_of(rule, {{id, column}}, context_.schema).has_value();
      const Term& key = rule.body.atoms[0].terms[column];
      return !key.is_wildcard() && key == rule.body.atoms[1].terms[column];
    });
  }

  [[nodiscard]] std::vector<Value> heavy_keys(RelationId id, u32 column) const {
    if (!context_.settings.tuning.splits_heavy_keys || stratum_.deletes_from(id)) return {};
    return statistics_.heavy_keys(id, column, context_.settings.split_rows / 16);
  }

  [[nodiscard]] std::vector<Distribution> homes_for(RelationId id) const {
    std::vector<Distribution> homes;
    for (u32 column = 0; column < context_.schema[id].columns.size(); ++column) {
      if (!may_split(id, column)) continue;
      homes.push_back(Distribution::split_by(column));
      if (std::vector<Value> heavy = heavy_keys(id, column); !heavy.empty())
        homes.push_back({.kind = Kind::Split, .column = column, .heavy_keys = std::move(heavy)});
    }
    return homes.empty() ? std::vector{Distribution::on_all()} : homes;
  }

  [[nodiscard]] Distribution read_by(const Atom& atom, const std::optional<Term>& key) const {
    if (context_.schema[atom.relation].is_list) return {Kind::Scattered};
    for (u32 column = 0; column < atom.terms.size(); ++column)
      if (atom.terms[column] == key && may_split(atom.relation, column)) return Distribution::split_by(column);
    return Distribution::on_all();
  }

  void list_options(const Rule& rule, bool is_recursive) {
    Options& options = options_.emplace_back(Options{planner::reads_of(rule, context_.schema)});
    const auto keyed_by = [&](const std::optional<Term>& key) {
      PlacedRule way{.rule = &rule, .is_recursive = is_recursive};
      if (key) way.key = key->variable();
      for (const Read& read : options.reads) way.reads.push_back(read_by(read.atom, key));
      return way;
    };
    const bool scans_list = !rule.body.atoms.empty() && context_.schema[rule.body.atoms[0].relation].is_list;
    for (planner::VariableId variable = 0; variable < rule.variables.size() && !scans_list; ++variable) {
      PlacedRule way = keyed_by(Term::of_variable(variable));
      std::optional<std::size_t> lead;
      for (std::size_t at = 0; at < rule.body.atoms.size(); ++at)
        if (way.reads[at].is_split() &&
            (!lead || costs_.rows(rule.body.atoms[at].relation) > costs_.rows(rule.body.atoms[*lead].relation)))
          lead = at;
      if (!lead) continue;
      options.ways.push_back(way);
      if (spread_heavy_keys(way, *lead, options.reads)) options.ways.push_back(std::move(way));
    }
    if (options.ways.empty()) options.ways.push_back(keyed_by(std::nullopt));
  }

  /// Returns whether the atom has any.
  bool spread_heavy_keys(PlacedRule& way, std::size_t lead, const std::vector<Read>& reads) const {
    const std::vector<Value> heavy = heavy_keys(reads[lead].atom.relation, way.reads[lead].column);
    for (std::size_t at = 0; at < reads.size(); ++at) {
      if (!way.reads[at].is_split()) continue;
      if (stratum_.deletes_from(reads[at].atom.relation)) return false;
      way.reads[at].heavy_keys = heavy;
      way.reads[at].copies_heavy_keys = at != lead;
    }
    return !heavy.empty();
  }

  /// Where the rule's rows arise, preferably as the head's home would have them.
  static void locate_head(PlacedRule& way, const Homes& homes) {
    const auto is_even = [](const Distribution& read) { return read.heavy_keys.empty(); };
    if (!way.key || !way.derives() || !std::ranges::all_of(way.reads, is_even)) return;
    const Atom& head = way.rule->head;
    for (u32 column = 0; column < head.terms.size(); ++column)
      if (head.terms[column] == Term::of_variable(*way.key) && way.head != homes.at(head.relation))
        way.head = Distribution::split_by(column);
  }

  /// What the way adds to the placement so far.
  [[nodiscard]] double added_cost(const PlacedRule& way, const Options& options, const Placement& placement,
                                  const Homes& homes) const {
    const bool is_in_recursion = !stratum_.loop_rules.empty();
    double cost = costs_.of_work(way, is_in_recursion);
    if (way.derives() && way.head != homes.at(way.rule->head.relation))
      cost += costs_.of_sending(costs_.rows_derived(way, is_in_recursion));
    std::set<std::pair<RelationId, Distribution>> added;
    for (std::size_t at = 0; at < way.reads.size(); ++at) {
      const RelationId id = options.reads[at].atom.relation;
      const auto planned = placement.copies.find(id);
      const bool is_own = stratum_.derives(id);
      if ((planned != placement.copies.end() && planned->second.contains(way.reads[at])) ||
          (is_own && homes.at(id) == way.reads[at]) || !added.emplace(id, way.reads[at]).second)
        continue;
      cost += costs_.of_copy(id, way.reads[at]) + (is_own ? costs_.of_sending(costs_.rows(id)) : 0);
    }
    return cost;
  }

  void add(Placement& placement, PlacedRule way, const std::vector<Read>& reads) const {
    for (std::size_t at = 0; at < reads.size(); ++at)
      if (way.reads[at].kind != Kind::Scattered) placement.copies[reads[at].atom.relation].insert(way.reads[at]);
    placement.rules.push_back(std::move(way));
  }

  /// Every copy gets all rows, and deletes for itself.
  void add_deletions(Placement& placement) const {
    std::set<std::pair<const Rule*, Distribution>> done;
    for (std::size_t before = 1; std::exchange(before, done.size()) != done.size();)
      for (const Rule& rule : stratum_.deletion_rules)
        for (const Distribution& copy : std::set(placement.copies[rule.head.relation])) {
          if (!done.emplace(&rule, copy).second) continue;
          const Term key = copy.is_split() ? rule.body.atoms[0].terms[copy.column] : Term::wildcard();
          const std::vector<Read> reads = planner::reads_of(rule, context_.schema);
          PlacedRule way{.rule = &rule, .head = copy};
          for (const Read& read : reads)
            way.reads.push_back(way.reads.size() < (rule.choice ? 1 : 2)
                                    ? copy
                                    : read_by(read.atom, key.is_variable() ? std::optional(key) : std::nullopt));
          add(placement, std::move(way), reads);
        }
  }

  void consider(const Homes& homes) {
    Placement placement;
    for (const Options& options : options_) {
      std::vector<PlacedRule> ways = options.ways;
      for (PlacedRule& way : ways) locate_head(way, homes);
      add(placement,
          *std::ranges::min_element(ways, {},
                                    [&](const PlacedRule& way) { return added_cost(way, options, placement, homes); }),
          options.reads);
    }
    for (const auto& [id, home] : homes) {
      std::set<Distribution>& copies = placement.copies[id];
      if (std::ranges::all_of(copies, &Distribution::copies_heavy_keys)) copies.insert(home);
    }
    add_deletions(placement);
    const double cost = cost_of(placement, context_);
    if (!best_homes_.empty() && cost >= best_cost_) return;
    best_ = std::move(placement);
    best_homes_ = homes;
    best_cost_ = cost;
  }

  const planner::Stratum& stratum_;
  const PlacementContext& context_;
  GlobalStatistics& statistics_;
  Costs costs_;
  std::vector<Options> options_;  ///< For each rule that does not delete. Recursive ones choose first.
  Placement best_;
  Homes best_homes_;
  double best_cost_ = 0;
};

}  // namespace

Placement place(const planner::Stratum& stratum, const PlacementContext& context) {
  return with_local_numbers(Placer(stratum, context).run(), stratum, context);
}

double cost_of(const Placement& placement, const PlacementContext& context) {
  const Costs costs(context);
  const bool is_in_recursion = std::ranges::any_of(placement.rules, &PlacedRule::is_recursive);
  double cost = 0;
  for (const auto& [id, copies] : placement.copies)
    for (const Distribution& copy : copies) cost += costs.of_copy(id, copy);
  // The rules for one relation share its rows between them, and its outbox.
  std::map<RelationId, double> rules;
  std::map<RelationId, double> sent;
  for (const PlacedRule& placed : placement.rules) ++rules[placed.rule->head.relation];
  for (const PlacedRule& placed : placement.rules) {
    const RelationId head = placed.rule->head.relation;
    cost += costs.of_work(placed, is_in_recursion) / rules[head];
    if (placement.needs_outbox(placed)) sent[head] = std::max(sent[head], costs.rows_derived(placed, is_in_recursion));
  }
  for (const auto& [head, rows] : sent) cost += costs.of_sending(rows);
  return cost;
}

std::string to_string(const Placement& placement, const planner::Schema& schema) {
  std::set<RelationId> sent;
  for (const PlacedRule& placed : placement.rules)
    if (placement.needs_outbox(placed)) sent.insert(placed.rule->head.relation);
  std::string text = sent.empty() ? "  spread, with no exchange of rows\n" : "  spread\n";
  for (const auto& [id, copies] : placement.copies)
    for (const Distribution& copy : copies)
      text += fmt::format("    {}: {}{}\n", schema[id].name, to_string(copy),
                          sent.contains(id) ? "; new rows are sent" : "");
  return text;
}

}  // namespace warplog::cluster
