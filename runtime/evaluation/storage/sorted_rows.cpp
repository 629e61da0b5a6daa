#include "runtime/evaluation/storage/sorted_rows.hpp"

#include <algorithm>
#include <bit>

#include "planner/domain.hpp"

namespace warplog::runtime {

using relational::Domain;

relational::SortColumn sort_column(Domain domain, Range range, u64 symbols) {
  if (domain == Domain::Symbol) return {domain, static_cast<u32>(std::bit_width(symbols)), 0};
  // Only signed numbers keep their order across zero.
  if (domain != Domain::Signed && range.low < 0) return {domain, 64, 0};
  return {domain, static_cast<u32>(std::bit_width(range.span())), relational::sort_key(domain, range.low, nullptr)};
}

Vector<relational::RowRef> sort_rows(Backend& backend, relational::RowsView rows, std::span<const Range> ranges,
                                     std::span<const frontend::Kind> kinds, SymbolRanks& ranks, SymbolOrder symbols,
                                     Records records) {
  const bool has_symbols = std::ranges::count(kinds, frontend::Kind::Symbol) > 0;
  const auto symbol_ranks = has_symbols ? ranks.view(symbols, backend) : relational::VectorView<const Value>{};
  std::vector<relational::SortColumn> sort_columns;
  for (std::size_t column = 0; column < kinds.size(); ++column) {
    const bool ignored = kinds[column] == frontend::Kind::Record && records == Records::Ignore;
    sort_columns.push_back(
        sort_column(planner::domain_of(kinds[column]), ignored ? Range{} : ranges[column], symbol_ranks.rows()));
  }
  const auto columns = Vector<relational::SortColumn>::from_host(backend, sort_columns);
  const relational::RowOrder order{rows, columns.data(), symbol_ranks.data()};

  auto list = Vector<relational::RowRef>::uninitialised(backend, rows.words.rows());
  backend.run(relational::ListRows{order, list.view()});
  backend.sort(list.view(), order);
  return list;
}

}  // namespace warplog::runtime
