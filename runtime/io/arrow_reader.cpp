#include "runtime/io/arrow_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nanoarrow/nanoarrow.hpp>
#include <numeric>
#include <system_error>
#include <utility>

#include "frontend/wording.hpp"
#include "runtime/io/arrow_numbers.hpp"
#include "runtime/io/bad_fact.hpp"
#include "runtime/io/value_parser.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

constexpr std::int64_t kRowsPerChunk = 1 << 16;

/// An array of the type Null has no buffers, but Polars gives it an empty one.
void allow_buffers_of_nulls(ArrowArrayView& view, const ArrowArray& array) {
  if (view.storage_type == NANOARROW_TYPE_NA) {
    view.layout.buffer_type[0] = array.n_buffers == 1 ? NANOARROW_BUFFER_TYPE_DATA : NANOARROW_BUFFER_TYPE_NONE;
  }
  for (std::int64_t at = 0; at < std::min(view.n_children, array.n_children); ++at)
    allow_buffers_of_nulls(*view.children[at], *array.children[at]);
  if (view.dictionary != nullptr && array.dictionary != nullptr)
    allow_buffers_of_nulls(*view.dictionary, *array.dictionary);
}

BadFact wrong_width(std::size_t width, const frontend::Relation& relation) {
  return BadFact(fmt::format("expected {}, found {}", frontend::counted(relation.columns.size(), "column"), width));
}

std::size_t place_of(const std::variant<int, std::string>& wanted, std::span<const std::string> names) {
  if (const int* const place = std::get_if<int>(&wanted)) {
    if (*place >= 0 && std::cmp_less(*place, names.size())) return static_cast<std::size_t>(*place);
    throw BadFact(fmt::format("there is no column {}: the table has {}, counted from 0", *place, names.size()));
  }
  const auto& name = std::get<std::string>(wanted);
  const auto count = std::ranges::count(names, name);
  if (count == 1) return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  throw BadFact(fmt::format("{} named {:?}: the table has {}", count == 0 ? "no column is" : "several columns are",
                            name, fmt::join(names, ", ")));
}

class StreamReader {
 public:
  StreamReader(ArrowArrayStream& stream, const TableOptions& options, const frontend::Relation& relation,
               Dictionary& dictionary)
      : stream_(stream),
        skips_nulls_(options.skips_nulls),
        relation_(relation),
        dictionary_(dictionary),
        parser_(dictionary) {
    if (stream.release == nullptr) throw BadFact("the Arrow stream has been released");
    check(ArrowArrayStreamGetSchema(&stream, schema_.get(), &error_));
    check(ArrowArrayViewInitFromSchema(view_.get(), schema_.get(), &error_));
    const std::vector<std::string> names =
        is_table() ? field_names(*schema_.get())
                   : std::vector<std::string>{schema_->name != nullptr ? schema_->name : ""};
    for (const std::size_t at : choose_fields(names, options, relation)) {
      const ArrowSchema* const schema = is_table() ? schema_->children[at] : schema_.get();
      Field& field = fields_.emplace_back(Field{is_table() ? view_->children[at] : view_.get()});
      check(ArrowSchemaViewInit(&field.type, schema->dictionary != nullptr ? schema->dictionary : schema, &error_));
    }
    cells_.resize(fields_.size());
  }

  void read(const RowSink& sink) {
    while (true) {
      nanoarrow::UniqueArray batch;
      check(ArrowArrayStreamGetNext(&stream_, batch.get(), &error_));
      if (batch->release == nullptr) return;
      if (batch->length == 0) continue;
      if (fields_.size() != relation_.columns.size()) throw wrong_width(0, relation_);
      allow_buffers_of_nulls(*view_.get(), *batch.get());
      check(ArrowArrayViewSetArray(view_.get(), batch.get(), &error_));
      check(ArrowArrayViewValidate(view_.get(), NANOARROW_VALIDATION_LEVEL_FULL, &error_));
      for (std::int64_t first = 0; first < batch->length; first += kRowsPerChunk) {
        const std::int64_t end = std::min(first + kRowsPerChunk, batch->length);
        values_.clear();
        std::uint64_t count = 0;
        for (std::int64_t row = first; row < end; ++row) count += append_row(row) ? 1 : 0;
        if (count > 0) sink(values_, count);
      }
      rows_before_ += batch->length;
    }
  }

 private:
  struct Field {
    const ArrowArrayView* view = nullptr;
    ArrowSchemaView type{};  ///< Of the dictionary's values, if there is one.
  };

  /// Where a value is. A null has no array.
  struct Cell {
    const ArrowArrayView* array = nullptr;
    std::int64_t index = 0;
  };

  void check(ArrowErrorCode code) const {
    if (code == NANOARROW_OK) return;
    throw BadFact(fmt::format("the Arrow stream cannot be read: {}",
                              error_.message[0] != '\0' ? error_.message : std::generic_category().message(code)));
  }

  /// Anything else is a stream of one column.
  [[nodiscard]] bool is_table() const { return view_->storage_type == NANOARROW_TYPE_STRUCT; }

  /// Returns whether the row was kept.
  bool append_row(std::int64_t row) {
    const bool is_null = ArrowArrayViewIsNull(view_.get(), row) != 0;
    // A table's offset counts in its columns too.
    const std::int64_t index = is_table() ? view_->offset + row : row;
    std::size_t at = 0;
    try {
      for (; at < fields_.size(); ++at) {
        cells_[at] = is_null ? Cell{} : locate(*fields_[at].view, index);
        if (cells_[at].array != nullptr || takes_nil(relation_.columns[at])) continue;
        if (skips_nulls_) return false;
        throw BadFact("expected a value, found null");
      }
      for (at = 0; at < fields_.size(); ++at)
        values_.push_back(value_of(cells_[at], fields_[at].type, relation_.columns[at]));
    } catch (const BadFact& cause) {
      throw BadFact(fmt::format("row {}: column {} ({}): {}", rows_before_ + row + 1, at + 1,
                                relation_.columns[at].name, cause.what()));
    }
    return true;
  }

  static Cell locate(const ArrowArrayView& array, std::int64_t index) {
    if (ArrowArrayViewIsNull(&array, index) != 0) return {};
    if (array.dictionary == nullptr) return {&array, index};
    const std::int64_t entry = ArrowArrayViewGetIntUnsafe(&array, index);
    if (entry < 0 || entry >= array.dictionary->length) throw BadFact("its index is outside the dictionary");
    return locate(*array.dictionary, entry);
  }

  [[nodiscard]] bool takes_nil(const frontend::Column& column) const {
    const frontend::ValueType* const type = dictionary_.type_of(column);
    return type != nullptr && is_nil(*type, frontend::kNil);
  }

  frontend::Value value_of(const Cell& cell, const ArrowSchemaView& type, const frontend::Column& column) {
    if (cell.array == nullptr) return frontend::kNil;
    if (is_numeric(column)) return number_at(type, *cell.array, cell.index, column.kind);
    if (!is_text(type.type)) throw BadFact(fmt::format("expected text, found Arrow's {}", ArrowTypeString(type.type)));
    const ArrowStringView found = ArrowArrayViewGetStringUnsafe(cell.array, cell.index);
    const std::string_view text(found.data, static_cast<std::size_t>(found.size_bytes));
    if (text.find('\0') != std::string_view::npos) throw BadFact::expected("text without NUL", text);
    return parser_.parse(text, column);
  }

  ArrowArrayStream& stream_;
  bool skips_nulls_;
  const frontend::Relation& relation_;
  Dictionary& dictionary_;
  ValueParser parser_;
  ArrowError error_{};
  nanoarrow::UniqueSchema schema_;
  nanoarrow::UniqueArrayView view_;
  std::vector<Field> fields_;  // For each of the relation's columns.
  std::vector<Cell> cells_;    // Likewise, in the row that is being read.
  std::vector<frontend::Value> values_;
  std::int64_t rows_before_ = 0;
};

}  // namespace

std::vector<std::string> field_names(const ArrowSchema& table) {
  std::vector<std::string> names;
  for (const ArrowSchema* const field : std::span(table.children, static_cast<std::size_t>(table.n_children)))
    names.emplace_back(field->name != nullptr ? field->name : "");
  return names;
}

std::vector<std::size_t> choose_fields(std::span<const std::string> names, const TableOptions& options,
                                       const frontend::Relation& relation) {
  std::vector<std::size_t> places;
  if (!options.columns.empty()) {
    if (options.columns.size() != relation.columns.size()) throw wrong_width(options.columns.size(), relation);
    for (const auto& wanted : options.columns) places.push_back(place_of(wanted, names));
    return places;
  }
  for (const frontend::Column& column : relation.columns) {
    if (const auto found = std::ranges::find(names, column.name); found != names.end())
      places.push_back(static_cast<std::size_t>(found - names.begin()));
  }
  if (!places.empty() && places.size() == relation.columns.size()) return places;
  // A frame that was made from no records has no columns either.
  if (!names.empty() && names.size() != relation.columns.size()) {
    throw BadFact(fmt::format("{} ({}); `columns` picks among them", wrong_width(names.size(), relation).what(),
                              fmt::join(names, ", ")));
  }
  places.resize(names.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

void read_arrow(ArrowArrayStream& stream, const TableOptions& options, std::string_view source,
                const frontend::Relation& relation, Dictionary& dictionary, const RowSink& sink) {
  try {
    StreamReader(stream, options, relation, dictionary).read(sink);
  } catch (const BadFact& cause) {
    throw InputError(fmt::format("{}: {}", source, cause.what()));
  }
}

}  // namespace warplog::runtime
