#include "runtime/writing.hpp"

#include <algorithm>

#include "runtime/io/content_order.hpp"
#include "runtime/io/text_writer.hpp"

namespace warplog::runtime {
namespace {

constexpr u64 kLeastBufferBytes = u64{4} << 10;
/// Holding a smaller part of the rows would take too many passes over them.
constexpr u64 kMostPartsToSort = 32;
constexpr u64 kSymbolsPerSortedRow = 32;

/// Buffers only make writing faster, so the sort has the first claim on memory.
u64 choose_buffer_bytes(u64 rows, u64 arity, unsigned threads, u64 available) {
  const u64 spare = available - std::min<u64>(available, 2 * rows * sizeof(relational::RowRef));
  return std::max(std::min<u64>(useful_buffer_bytes(rows * arity, threads), spare / 4), kLeastBufferBytes);
}

/// The host sorts the symbols once, for all the relations.
void rank_symbols(Catalog& catalog, u64 symbols) {
  constexpr u64 kBytesPerSymbol = 24;
  const HostReservation sorting(catalog, symbols * kBytesPerSymbol);
  static_cast<void>(catalog.ranks().view(SymbolOrder::ByText, catalog.backend()));
}

void sort_on_host(Catalog& catalog, const RowSource& source, u64 rows, std::span<const frontend::Column> columns,
                  const Dictionary& dictionary, const RowSink& sink) {
  const u64 row_bytes = sorting_bytes_per_row(columns.size());
  // The rest is for the chunks that the source brings.
  const u64 fitting = catalog.backend().pool().available() / 4 * 3 / row_bytes;
  const u64 capacity = std::max<u64>(std::clamp(fitting, rows / kMostPartsToSort, rows), 2);
  const HostReservation held_rows(catalog, capacity * row_bytes);
  read_by_content(source, columns, dictionary, capacity, sink);
}

}  // namespace

void with_sorted_rows(Session& session, const Transfer& transfer, Part part, Destination& destination,
                      const std::stop_token& stop, const std::function<void(const RowSource&)>& use) {
  const frontend::Relation& relation = session.program().relations[transfer.relation];
  const Dictionary dictionary = session.dictionary();
  const auto stoppable = [&](const RowSink& sink) -> RowSink {
    return [&](std::span<const frontend::Value> values, u64 count) {
      if (stop.stop_requested()) throw OutputError("cancelled while writing " + transfer.name);
      sink(values, count);
    };
  };
  (part == Part::AllRows ? session.current_evaluator() : session.evaluator_so_far()).query([&](QueryContext& context) {
    Catalog& catalog = context.catalog();
    const RelationId id =
        part == Part::AllRows ? context.rows_of(transfer.relation) : context.given_facts(transfer.relation);
    const u64 rows = context.readable_rows(id);
    const bool has_records =
        rows > 0 && std::ranges::count(relation.columns, frontend::Kind::Record, &frontend::Column::kind) > 0;
    const bool has_symbols = rows > 0 && std::ranges::any_of(relation.columns, is_symbol);
    // Only the host can compare records. It also sorts a few rows faster than it would rank all symbols.
    const bool sorts_on_host = has_records || (has_symbols && rows < context.symbols().size() / kSymbolsPerSortedRow);
    if (has_symbols && !sorts_on_host) rank_symbols(catalog, context.symbols().size());
    const HostReservation records(catalog, has_records ? catalog.record_bytes() : 0);
    destination.buffer_bytes =
        choose_buffer_bytes(rows, relation.columns.size(), destination.threads, catalog.backend().pool().available());
    const HostReservation buffers(catalog, destination.buffer_bytes);

    const auto unsorted = [&](const RowSink& sink) { context.read_unsorted(id, stoppable(sink)); };
    use([&](const RowSink& sink) {
      sorts_on_host ? sort_on_host(catalog, unsorted, rows, relation.columns, dictionary, stoppable(sink))
                    : context.read_sorted(id, stoppable(sink));
    });
  });
}

void write_rows(Session& session, const Transfer& transfer, Part part, Destination& destination,
                const std::stop_token& stop) {
  with_sorted_rows(session, transfer, part, destination, stop, [&](const RowSource& rows) {
    format_of(transfer.medium)
        .write(transfer, session.program().relations[transfer.relation], rows, session.dictionary(), destination);
  });
}

}  // namespace warplog::runtime
