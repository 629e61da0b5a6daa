#include "planner/stratum/products.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "relational/bit_rows.hpp"

namespace warplog::planner {
namespace {

using relational::StepKind;
using relational::Version;

/// A new row costs a product about as much as this many bindings, as it goes into the set and the bit rows.
constexpr double kLeastFanOut = 8;
/// In bindings: to look at a tile, and to merge it about every second time.
constexpr double kCostOfTile = 4;
/// Indexes of runs, which bit rows replace, take about a quarter of this.
constexpr double kMostBytesPerRow = 64;

/// `c(x, z) :- a(x, y), b(y, z).`, by the columns that hold x in c and a, and y in b.
struct Composition {
  u32 a = 0;
  u32 b = 0;
  u32 x_in_c = 0;
  u32 x_in_a = 0;
  u32 y_in_b = 0;
};

std::optional<Composition> as_composition(const Variant& variant) {
  const Rule& rule = *variant.rule;
  const std::vector<Atom>& atoms = rule.body.atoms;
  const auto is_pair = [&](const Atom& atom) {
    return atom.terms.size() == 2 && atom.terms[0] != atom.terms[1] &&
           std::ranges::all_of(atom.terms, &Term::is_variable) && !variant.stratum->deletes_from(atom.relation);
  };
  if (!variant.delta || variant.phase != relational::Phase::Derive || rule.folds || atoms.size() != 2 ||
      rule.body != frontend::Body{.atoms = atoms} || !rule.records.empty() || !rule.requests.empty() ||
      !is_pair(rule.head) || !std::ranges::all_of(atoms, is_pair))
    return std::nullopt;
  const u32 b = *variant.delta;
  for (u32 x_in_c = 0; x_in_c < 2; ++x_in_c)
    for (u32 x_in_a = 0; x_in_a < 2; ++x_in_a)
      for (u32 y_in_b = 0; y_in_b < 2; ++y_in_b)
        if (rule.head.terms[x_in_c] == atoms[1 - b].terms[x_in_a] &&
            atoms[1 - b].terms[1 - x_in_a] == atoms[b].terms[y_in_b] &&
            atoms[b].terms[1 - y_in_b] == rule.head.terms[1 - x_in_c])
          return Composition{1 - b, b, x_in_c, x_in_a, y_in_b};
  return std::nullopt;
}

double count_values(Range range) { return static_cast<double>(range.span()) + 1; }
double count_tiles(Range range) {
  return static_cast<double>(relational::tile_of(range.high) - relational::tile_of(range.low) + 1);
}

/// A needless product costs little and a missed one very much, so counts of a part of a round may only raise this.
double fan_out_of(const Pipeline& pipeline, const Composition& shape, Statistics& statistics, const Tuning& tuning) {
  const Rule& rule = *pipeline.variant.rule;
  Estimate uncorrected(rule, *pipeline.variant.stratum, statistics, tuning, {});
  uncorrected.join(rule.body.atoms[shape.b]);
  return std::max(uncorrected.join(rule.body.atoms[shape.a]).run,
                  pipeline.stages[1].rows / std::max(pipeline.stages[0].rows, 1.0));
}

/// From how many rows on b's delta is dense. None if the rule had better do without bit rows.
std::optional<u64> dense_delta(const Rule& rule, const Composition& shape, double fan_out, Statistics& statistics,
                               const Tuning& tuning) {
  const RelationId a = rule.body.atoms[shape.a].relation;
  const RelationId b = rule.body.atoms[shape.b].relation;
  const std::vector<Range> of_b = statistics.ranges(b);
  const std::vector<Range> of_c = statistics.ranges(rule.head.relation);
  const Range x = of_c[shape.x_in_c];
  const Range z = of_c[1 - shape.x_in_c];
  if (std::ranges::any_of(of_b, &Range::empty) || x.empty() || x.hull(statistics.ranges(a)[shape.x_in_a]) != x ||
      z.hull(of_b[1 - shape.y_in_b]) != z)
    return std::nullopt;
  const double tiles = count_tiles(of_b[1 - shape.y_in_b]);
  const double bytes =
      std::max(count_values(of_b[shape.y_in_b]) * tiles, count_values(x) * count_tiles(z)) * relational::kTileBits / 8;
  if (bytes > static_cast<double>(statistics.spare_bytes())) return std::nullopt;
  constexpr double kFewBytes = 1 << 24;
  if (tuning.products == Forced::On) return bytes < kFewBytes ? std::optional<u64>(2) : std::nullopt;

  const auto rows = static_cast<double>(statistics.rows(b));
  const double least = tiles * (count_values(x) + kCostOfTile * static_cast<double>(statistics.rows(a))) / fan_out;
  if (fan_out < kLeastFanOut || least > rows || bytes > kMostBytesPerRow * rows) return std::nullopt;
  // Another number would make another plan, whose round would start again.
  return std::bit_ceil(static_cast<u64>(least) + 1);
}

Pipeline product_of(const Pipeline& by_rows, const Composition& shape, u64 dense_delta) {
  const Rule& rule = *by_rows.variant.rule;
  const Atom& a = rule.body.atoms[shape.a];
  const Atom& b = rule.body.atoms[shape.b];
  const auto bits_of = [](const Atom& atom, u32 key) {
    return IndexKey{atom.relation, column_bit(key), Holding::Bits};
  };
  const Version version = by_rows.variant.stratum->derives(a.relation) ? Version::Delta : Version::Full;
  Pipeline product{by_rows.variant, {{shape.b, shape.a}}, {}, by_rows.variable_count};
  product.has_options = true;
  product.stages = {
      {.step = {.kind = StepKind::Multiply, .version = version, .constant = static_cast<Value>(dense_delta)},
       .relation = a.relation,
       .index = IndexKey{a.relation, column_bit(shape.x_in_a), Holding::Run},
       .outputs = {{0, a.terms[0].variable()}, {1, a.terms[1].variable()}},
       .rows = by_rows.stages.front().rows},
      {.step = {.kind = StepKind::Expand},
       .relation = b.relation,
       .key = column_bit(shape.y_in_b),
       .index = bits_of(b, shape.y_in_b),
       .inputs = {b.terms[shape.y_in_b]},
       .outputs = {{1 - shape.y_in_b, b.terms[1 - shape.y_in_b].variable()}},
       .rows = by_rows.stages.front().rows},
      {.step = {.kind = StepKind::Probe, .negated = true},
       .relation = rule.head.relation,
       .key = all_columns(2),
       .index = bits_of(rule.head, shape.x_in_c),
       .inputs = rule.head.terms,
       .rows = by_rows.stages.front().rows},
      {.step = {.kind = StepKind::Emit, .is_transposed = shape.x_in_c == 1},
       .relation = rule.head.relation,
       .inputs = rule.head.terms}};
  return product;
}

}  // namespace

void add_products(std::vector<Pipeline>& pipelines, Statistics& statistics, const Tuning& tuning) {
  if (tuning.products == Forced::Off) return;
  std::map<const Rule*, std::pair<Composition, u64>> products;
  for (Pipeline& pipeline : pipelines) {
    const std::optional<Composition> shape = as_composition(pipeline.variant);
    if (!shape || pipeline.has_late_delta()) continue;
    const Rule& rule = *pipeline.variant.rule;
    const RelationId a = rule.body.atoms[shape->a].relation;
    const bool both_grow = pipeline.variant.stratum->derives(a);
    const double fan_out = fan_out_of(pipeline, *shape, statistics, tuning);
    pipeline.has_options |= both_grow || fan_out >= kLeastFanOut;
    if (products.contains(&rule) ||
        (both_grow && statistics.rows(a) > statistics.rows(rule.body.atoms[shape->b].relation)))
      continue;
    if (const auto delta = dense_delta(rule, *shape, fan_out, statistics, tuning)) products[&rule] = {*shape, *delta};
  }
  if (products.empty()) return;
  for (Pipeline& pipeline : std::exchange(pipelines, {})) {
    if (const auto found = products.find(pipeline.variant.rule); found != products.end()) {
      const auto& [shape, delta] = found->second;
      if (pipeline.variant.delta != shape.b) continue;
      pipelines.push_back(product_of(pipeline, shape, delta));
      pipeline.has_product = true;
    }
    pipelines.push_back(std::move(pipeline));
  }
}

}  // namespace warplog::planner
