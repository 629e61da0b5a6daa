// Rows as a stream of Arrow's C interface.
#include <algorithm>
#include <cerrno>
#include <nanoarrow/nanoarrow.hpp>
#include <new>
#include <string>

#include "support/utf8.hpp"
#include "warplog/rows.hpp"

namespace warplog {
namespace {

constexpr std::size_t kRowsPerBatch = 1 << 16;

/// With the types that are used here, nanoarrow can only fail to allocate.
void check(ArrowErrorCode code) {
  if (code != NANOARROW_OK) throw std::bad_alloc();
}

/// As fact files are read, which is not quite how programs are: a backslash stands for the byte after it.
void spell(const Value& value, std::string& text) {
  const auto spell_fields = [&](const std::vector<Value>& fields, char open, char close) {
    text += open;
    for (const Value& field : fields) {
      if (&field != fields.data()) text += ", ";
      spell(field, text);
    }
    text += close;
  };
  if (const auto* const symbol = std::get_if<std::string>(&value.variant())) {
    text += '"';
    for (const char byte : *symbol) {
      if (byte == '"' || byte == '\\') text += '\\';
      text += byte;
    }
    text += '"';
  } else if (const auto* const record = std::get_if<Record>(&value.variant())) {
    spell_fields(record->fields, '[', ']');
  } else if (const auto* const branch = std::get_if<Branch>(&value.variant())) {
    text.append("$").append(branch->name);
    if (!branch->fields.empty()) spell_fields(branch->fields, '(', ')');
  } else {
    text += to_string(value);
  }
}

class Exporter {
 public:
  explicit Exporter(Rows rows) : rows_(std::move(rows)) {
    ArrowSchemaInit(schema_.get());
    check(ArrowSchemaSetTypeStruct(schema_.get(), static_cast<std::int64_t>(rows_.columns().size())));
    for (std::size_t column = 0; column < rows_.columns().size(); ++column) {
      check(ArrowSchemaSetType(schema_->children[column], arrow_type(column)));
      check(ArrowSchemaSetName(schema_->children[column], rows_.columns()[column].name.c_str()));
    }
  }

  // NOLINTBEGIN(readability-identifier-naming): nanoarrow calls these.
  int GetSchema(ArrowSchema* schema) { return ArrowSchemaDeepCopy(schema_.get(), schema); }

  int GetNext(ArrowArray* array) {
    try {
      next_batch().move(array);
      return NANOARROW_OK;
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    }
  }

  static const char* GetLastError() { return "there is no memory for a batch of rows"; }
  // NOLINTEND(readability-identifier-naming)

 private:
  [[nodiscard]] std::string text_at(std::size_t row, std::size_t column) const {
    const Value value = rows_.at(row, column);
    if (rows_.columns()[column].type == Type::Symbol) return value.as<std::string>();
    std::string text;
    spell(value, text);
    return text;
  }

  [[nodiscard]] ArrowType arrow_type(std::size_t column) const {
    const Type type = rows_.columns()[column].type;
    if (type == Type::Number) return NANOARROW_TYPE_INT64;
    if (type == Type::Unsigned) return NANOARROW_TYPE_UINT64;
    if (type == Type::Float) return NANOARROW_TYPE_DOUBLE;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (!is_utf8(text_at(row, column))) return NANOARROW_TYPE_LARGE_BINARY;
    }
    return NANOARROW_TYPE_LARGE_STRING;
  }

  void append_texts(std::size_t column, std::size_t count, ArrowArray& array) const {
    for (std::size_t row = done_; row < done_ + count; ++row) {
      const std::string text = text_at(row, column);
      check(ArrowArrayAppendString(&array, {text.data(), static_cast<std::int64_t>(text.size())}));
    }
  }

  void append_numbers(std::size_t column, std::size_t count, ArrowArray& array) const {
    constexpr std::int64_t kBytes = sizeof(std::int64_t);
    const TensorView numbers = rows_.tensor(column).view;
    const auto first = static_cast<std::int64_t>(done_);
    array.length = static_cast<std::int64_t>(count);
    ArrowBuffer* const buffer = ArrowArrayBuffer(&array, 1);
    check(ArrowBufferReserve(buffer, array.length * kBytes));
    for (std::int64_t row = first; row < first + array.length; ++row) {
      ArrowBufferAppendUnsafe(buffer, static_cast<const std::int64_t*>(numbers.data) + row * numbers.strides[0],
                              kBytes);
    }
  }

  /// In Arrow, a released array marks the end of the stream.
  nanoarrow::UniqueArray next_batch() {
    nanoarrow::UniqueArray batch;
    const std::size_t count = std::min(kRowsPerBatch, rows_.size() - done_);
    if (count == 0) return batch;
    check(ArrowArrayInitFromSchema(batch.get(), schema_.get(), nullptr));
    check(ArrowArrayStartAppending(batch.get()));
    for (std::size_t column = 0; column < rows_.columns().size(); ++column) {
      if (rows_.columns()[column].type < Type::Symbol) {
        append_numbers(column, count, *batch->children[column]);
      } else {
        append_texts(column, count, *batch->children[column]);
      }
    }
    batch->length = static_cast<std::int64_t>(count);
    check(ArrowArrayFinishBuildingDefault(batch.get(), nullptr));
    done_ += count;
    return batch;
  }

  Rows rows_;
  nanoarrow::UniqueSchema schema_;
  std::size_t done_ = 0;
};

}  // namespace

void Rows::to_arrow(ArrowArrayStream& stream) const {
  nanoarrow::ArrayStreamFactory<Exporter>::InitArrayStream(new Exporter(*this), &stream);
}

}  // namespace warplog
