// Facts from Arrow's C stream interface.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/format.hpp"
#include "warplog/table_options.hpp"

struct ArrowArrayStream;
struct ArrowSchema;

namespace warplog::runtime {

/// The names of a table's columns.
[[nodiscard]] std::vector<std::string> field_names(const ArrowSchema& table);

/// For each of the relation's columns, the place of the field that it is read from. Nothing if there are no fields.
/// Throws BadFact.
[[nodiscard]] std::vector<std::size_t> choose_fields(std::span<const std::string> names, const TableOptions& options,
                                                     const frontend::Relation& relation);

/// Reads the stream to its end. Records and branches are text, as in a fact file. Throws InputError, whose message
/// starts with `source`, perhaps after the sink has had rows.
void read_arrow(ArrowArrayStream& stream, const TableOptions& options, std::string_view source,
                const frontend::Relation& relation, Dictionary& dictionary, const RowSink& sink);

}  // namespace warplog::runtime
