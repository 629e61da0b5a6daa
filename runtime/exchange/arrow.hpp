// Facts from Arrow's C stream interface. arrow_export.cpp has the other direction.
#pragma once

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/format.hpp"

struct ArrowArrayStream;

namespace warplog::runtime {

/// Reads the stream to its end. Columns are chosen by name if the stream has all the relation's, and otherwise by
/// position. Records and branches are text, as in a fact file. Throws InputError, perhaps after the sink has had rows.
void read_arrow(ArrowArrayStream& stream, const frontend::Relation& relation, Dictionary& dictionary,
                const RowSink& sink);

}  // namespace warplog::runtime
