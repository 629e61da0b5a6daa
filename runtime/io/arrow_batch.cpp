#include "runtime/io/arrow_batch.hpp"

#include <fmt/format.h>

#include <bit>
#include <new>

#include "runtime/io/bad_fact.hpp"
#include "support/utf8.hpp"

namespace warplog::runtime {
namespace {

using frontend::Column;
using frontend::Kind;
using frontend::Value;

/// Records share their parts, so the text of one may be of any length. Arrow's offsets have 32 bits.
constexpr std::size_t kMostTextBytes = 1 << 30;

/// With the types that are used here, nanoarrow can only fail to allocate.
void check(ArrowErrorCode code) {
  if (code != NANOARROW_OK) throw std::bad_alloc();
}

ArrowType type_for(const Column& column) {
  if (!is_numeric(column)) return NANOARROW_TYPE_STRING;
  if (column.kind == Kind::Float) return NANOARROW_TYPE_DOUBLE;
  return column.kind == Kind::Unsigned ? NANOARROW_TYPE_UINT64 : NANOARROW_TYPE_INT64;
}

}  // namespace

ArrowBatch::ArrowBatch(std::span<const Column> columns, const Dictionary& dictionary)
    : columns_(columns), dictionary_(dictionary) {
  start();
}

nanoarrow::UniqueSchema ArrowBatch::schema() const {
  nanoarrow::UniqueSchema schema;
  ArrowSchemaInit(schema.get());
  check(ArrowSchemaSetTypeStruct(schema.get(), std::ssize(columns_)));
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    check(ArrowSchemaSetType(schema->children[at], type_for(columns_[at])));
    check(ArrowSchemaSetName(schema->children[at], columns_[at].name.c_str()));
  }
  return schema;
}

void ArrowBatch::append(std::span<const Value> row) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    ArrowArray* const array = batch_->children[at];
    if (is_numeric(columns_[at])) {
      // A value has the bits of each numeric type.
      check(ArrowBufferAppendInt64(ArrowArrayBuffer(array, 1), row[at]));
      ++array->length;
      continue;
    }
    const std::string_view text = is_symbol(columns_[at]) ? dictionary_.text(row[at]) : spell(columns_[at], row[at]);
    if (text.size() > kMostTextBytes) throw BadFact::expected("text of at most 1 GiB", text);
    if (!is_utf8(text)) throw BadFact::expected("text in UTF-8", text);
    check(ArrowArrayAppendString(array, {text.data(), std::ssize(text)}));
    text_bytes_ += text.size();
  }
  ++batch_->length;
}

nanoarrow::UniqueArray ArrowBatch::take() {
  check(ArrowArrayFinishBuildingDefault(batch_.get(), nullptr));
  nanoarrow::UniqueArray full(batch_.get());
  start();
  return full;
}

void ArrowBatch::start() {
  check(ArrowArrayInitFromSchema(batch_.get(), schema().get(), nullptr));
  check(ArrowArrayStartAppending(batch_.get()));
  text_bytes_ = 0;
}

std::string_view ArrowBatch::spell(const Column& column, Value value) {
  text_.clear();
  open_.clear();
  begin_value(column, value);
  while (!open_.empty() && text_.size() <= kMostTextBytes) {
    const Compound parts = open_.back().first;
    if (const std::size_t next = open_.back().second++; next < parts.fields.size()) {
      if (next > 0) text_ += ", ";
      begin_value(parts.fields[next], parts.values[next]);
    } else {
      text_ += parts.branch == nullptr ? ']' : ')';
      open_.pop_back();
    }
  }
  return text_;
}

void ArrowBatch::begin_value(const Column& column, Value value) {
  if (const frontend::ValueType* const type = dictionary_.type_of(column)) {
    if (is_nil(*type, value)) {
      text_ += "nil";
      return;
    }
    const Compound parts = dictionary_.unpack(*type, value, open_.size());
    if (parts.branch != nullptr) text_.append("$").append(parts.branch->name);
    if (parts.branch != nullptr && parts.fields.empty()) return;
    text_ += parts.branch == nullptr ? '[' : '(';
    open_.emplace_back(parts, 0);
  } else if (is_symbol(column)) {
    text_ += '"';
    for (const char byte : dictionary_.text(value)) {
      if (byte == '"' || byte == '\\') text_ += '\\';
      text_ += byte;
    }
    text_ += '"';
  } else if (column.kind == Kind::Float) {
    text_ += fmt::to_string(std::bit_cast<double>(value));
  } else {
    text_ += column.kind == Kind::Unsigned ? fmt::to_string(static_cast<std::uint64_t>(value)) : fmt::to_string(value);
  }
}

}  // namespace warplog::runtime
