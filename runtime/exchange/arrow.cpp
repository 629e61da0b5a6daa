#include "runtime/exchange/arrow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nanoarrow/nanoarrow.hpp>
#include <system_error>

#include "frontend/wording.hpp"
#include "planner/domain.hpp"
#include "relational/exchange_jobs.hpp"
#include "runtime/io/bad_fact.hpp"
#include "runtime/io/value_parser.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using relational::Domain;

constexpr std::int64_t kRowsPerChunk = 1 << 16;

enum class Content : std::uint8_t { Signed, Unsigned, Float, Text, Nulls, Other };

Content content_of(ArrowType type) {
  switch (type) {
    case NANOARROW_TYPE_BOOL:
    case NANOARROW_TYPE_INT8:
    case NANOARROW_TYPE_INT16:
    case NANOARROW_TYPE_INT32:
    case NANOARROW_TYPE_INT64:
    case NANOARROW_TYPE_UINT8:
    case NANOARROW_TYPE_UINT16:
    case NANOARROW_TYPE_UINT32:
      return Content::Signed;
    case NANOARROW_TYPE_UINT64:
      return Content::Unsigned;
    case NANOARROW_TYPE_HALF_FLOAT:
    case NANOARROW_TYPE_FLOAT:
    case NANOARROW_TYPE_DOUBLE:
      return Content::Float;
    case NANOARROW_TYPE_STRING:
    case NANOARROW_TYPE_LARGE_STRING:
    case NANOARROW_TYPE_STRING_VIEW:
    case NANOARROW_TYPE_BINARY:
    case NANOARROW_TYPE_LARGE_BINARY:
    case NANOARROW_TYPE_BINARY_VIEW:
    case NANOARROW_TYPE_FIXED_SIZE_BINARY:
      return Content::Text;
    case NANOARROW_TYPE_NA:
      return Content::Nulls;
    default:
      return Content::Other;
  }
}

/// A period of pandas is stored as an integer, whose unit only its metadata tell.
ArrowType type_of(const ArrowSchemaView& schema) {
  const std::string_view extension(schema.extension_name.data,
                                   static_cast<std::size_t>(schema.extension_name.size_bytes));
  return extension == "pandas.period" ? NANOARROW_TYPE_TIMESTAMP : schema.type;
}

/// nanoarrow's own conversion gets subnormal half floats wrong.
double float_at(const ArrowArrayView& view, std::int64_t index) {
  if (view.storage_type != NANOARROW_TYPE_HALF_FLOAT) return ArrowArrayViewGetDoubleUnsafe(&view, index);
  constexpr int kFractionBits = 10;
  constexpr int kExponentMask = 0x1f;
  constexpr int kSignBit = 0x8000;
  constexpr int kLeastPower = -24;
  const int bits = view.buffer_views[1].data.as_uint16[view.offset + index];
  if ((bits >> kFractionBits & kExponentMask) != 0) return ArrowArrayViewGetDoubleUnsafe(&view, index);
  const double magnitude = std::ldexp(bits & ~kSignBit, kLeastPower);
  return (bits & kSignBit) != 0 ? -magnitude : magnitude;
}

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

template <class Number>
frontend::Value convert(Number number, Domain domain, frontend::Kind kind) {
  frontend::Value value = 0;
  if (relational::NumberFormat{domain}.read(&number, 0, planner::domain_of(kind), value)) return value;
  throw BadFact(fmt::format("{} does not fit its type", number));
}

class StreamReader {
 public:
  StreamReader(ArrowArrayStream& stream, const frontend::Relation& relation, Dictionary& dictionary)
      : stream_(stream), relation_(relation), dictionary_(dictionary), parser_(dictionary) {
    if (stream.release == nullptr) throw InputError(relation.name + ": the Arrow stream has been released");
    check(ArrowArrayStreamGetSchema(&stream, schema_.get(), &error_));
    check(ArrowArrayViewInitFromSchema(view_.get(), schema_.get(), &error_));
    choose_fields();
  }

  void read(const RowSink& sink) {
    while (true) {
      nanoarrow::UniqueArray batch;
      check(ArrowArrayStreamGetNext(&stream_, batch.get(), &error_));
      if (batch->release == nullptr) return;
      if (batch->length == 0) continue;
      if (fields_.size() != relation_.columns.size()) refuse_width(0);
      allow_buffers_of_nulls(*view_.get(), *batch.get());
      check(ArrowArrayViewSetArray(view_.get(), batch.get(), &error_));
      check(ArrowArrayViewValidate(view_.get(), NANOARROW_VALIDATION_LEVEL_FULL, &error_));
      for (std::int64_t first = 0; first < batch->length; first += kRowsPerChunk) {
        const std::int64_t count = std::min(kRowsPerChunk, batch->length - first);
        values_.clear();
        for (std::int64_t row = first; row < first + count; ++row) append_row(row);
        sink(values_, static_cast<std::uint64_t>(count));
      }
      rows_before_ += batch->length;
    }
  }

 private:
  struct Field {
    const ArrowArrayView* view = nullptr;
    ArrowType type = NANOARROW_TYPE_UNINITIALIZED;  ///< Of the dictionary's values, if there is one.
  };

  void check(ArrowErrorCode code) const {
    if (code == NANOARROW_OK) return;
    throw InputError(fmt::format("{}: the Arrow stream cannot be read: {}", relation_.name,
                                 error_.message[0] != '\0' ? error_.message : std::generic_category().message(code)));
  }

  /// Anything else is a stream of one column.
  [[nodiscard]] bool is_table() const { return view_->storage_type == NANOARROW_TYPE_STRUCT; }

  void choose_fields() {
    const auto width = static_cast<std::size_t>(is_table() ? schema_->n_children : 1);
    const auto schema_at = [&](std::size_t at) { return is_table() ? schema_->children[at] : schema_.get(); };
    const auto choose = [&](std::size_t at) {
      const ArrowSchema* const schema = schema_at(at);
      ArrowSchemaView described{};
      check(ArrowSchemaViewInit(&described, schema->dictionary != nullptr ? schema->dictionary : schema, &error_));
      fields_.push_back({is_table() ? view_->children[at] : view_.get(), type_of(described)});
    };

    for (const frontend::Column& column : relation_.columns) {
      std::size_t at = 0;
      while (at < width && (schema_at(at)->name == nullptr || schema_at(at)->name != column.name)) ++at;
      if (at < width) choose(at);
    }
    if (!fields_.empty() && fields_.size() == relation_.columns.size()) return;
    // A frame that was made from no records has no columns either.
    if (width != 0 && width != relation_.columns.size()) refuse_width(width);
    fields_.clear();
    for (std::size_t at = 0; at < width; ++at) choose(at);
  }

  [[noreturn]] void refuse_width(std::size_t width) const {
    throw InputError(fmt::format("{}: expected {}, found {}", relation_.name,
                                 frontend::counted(relation_.columns.size(), "column"), width));
  }

  void append_row(std::int64_t row) {
    const bool is_null = ArrowArrayViewIsNull(view_.get(), row) != 0;
    // A table's offset counts in its columns too.
    const std::int64_t index = is_table() ? view_->offset + row : row;
    for (std::size_t at = 0; at < fields_.size(); ++at) {
      const frontend::Column& column = relation_.columns[at];
      try {
        values_.push_back(is_null ? null_for(column) : value_at(fields_[at], index, column));
      } catch (const BadFact& cause) {
        throw InputError(fmt::format("{}: row {}: column {} ({}): {}", relation_.name, rows_before_ + row + 1, at + 1,
                                     column.name, cause.what()));
      }
    }
  }

  [[nodiscard]] frontend::Value null_for(const frontend::Column& column) const {
    const frontend::ValueType* const type = dictionary_.type_of(column);
    if (type == nullptr || !is_nil(*type, frontend::kNil)) throw BadFact("expected a value, found null");
    return frontend::kNil;
  }

  frontend::Value value_at(const Field& field, std::int64_t index, const frontend::Column& column) {
    const ArrowArrayView* const view = field.view;
    const Content content = content_of(field.type);
    if (content == Content::Nulls || ArrowArrayViewIsNull(view, index) != 0) return null_for(column);
    if (view->dictionary != nullptr) {
      const std::int64_t entry = ArrowArrayViewGetIntUnsafe(view, index);
      if (entry < 0 || entry >= view->dictionary->length) throw BadFact("its index is outside the dictionary");
      return value_at({view->dictionary, field.type}, entry, column);
    }

    if (!is_numeric(column)) {
      if (content != Content::Text) refuse("text", field);
      const ArrowStringView found = ArrowArrayViewGetStringUnsafe(view, index);
      const std::string_view text(found.data, static_cast<std::size_t>(found.size_bytes));
      if (text.find('\0') != std::string_view::npos) throw BadFact::expected("text without NUL", text);
      return parser_.parse(text, column);
    }
    if (content == Content::Signed)
      return convert(ArrowArrayViewGetIntUnsafe(view, index), Domain::Signed, column.kind);
    if (content == Content::Unsigned) {
      return convert(ArrowArrayViewGetUIntUnsafe(view, index), Domain::Unsigned, column.kind);
    }
    if (column.kind != frontend::Kind::Float) refuse("integers", field);
    if (content != Content::Float) refuse("numbers", field);
    return convert(float_at(*view, index), Domain::Float, column.kind);
  }

  [[noreturn]] static void refuse(std::string_view expected, const Field& field) {
    throw BadFact(fmt::format("expected {}, found Arrow's {}", expected, ArrowTypeString(field.type)));
  }

  ArrowArrayStream& stream_;
  const frontend::Relation& relation_;
  Dictionary& dictionary_;
  ValueParser parser_;
  ArrowError error_{};
  nanoarrow::UniqueSchema schema_;
  nanoarrow::UniqueArrayView view_;
  std::vector<Field> fields_;  // For each of the relation's columns.
  std::vector<frontend::Value> values_;
  std::int64_t rows_before_ = 0;
};

}  // namespace

void read_arrow(ArrowArrayStream& stream, const frontend::Relation& relation, Dictionary& dictionary,
                const RowSink& sink) {
  StreamReader(stream, relation, dictionary).read(sink);
}

}  // namespace warplog::runtime
