#include <fmt/format.h>
#include <nanoarrow/nanoarrow_ipc.h>
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <nanoarrow/nanoarrow.hpp>
#include <nanoarrow/nanoarrow_ipc.hpp>
#include <new>

#include "runtime/checkpoint/table_file.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

/// A reader holds two batches at a time, and is fastest if they stay in its cache.
constexpr std::size_t kBatchBytes = 1 << 20;

ArrowType type_of(frontend::Kind kind) {
  if (kind == frontend::Kind::Float) return NANOARROW_TYPE_DOUBLE;
  return kind == frontend::Kind::Unsigned ? NANOARROW_TYPE_UINT64 : NANOARROW_TYPE_INT64;
}

ArrowStringView view_of(const std::string& text) { return {text.data(), std::ssize(text)}; }

}  // namespace

/// One table.
class TableWriter::Stream {
 public:
  Stream(TableWriter& owner, const TableProperties& properties,
         std::span<const std::pair<std::string, ArrowType>> columns)
      : owner_(owner) {
    ArrowSchemaInit(schema_.get());
    check(ArrowSchemaSetTypeStruct(schema_.get(), std::ssize(columns)));
    for (std::size_t at = 0; at < columns.size(); ++at) {
      check(ArrowSchemaSetName(schema_->children[at], columns[at].first.c_str()));
      check(ArrowSchemaSetType(schema_->children[at], columns[at].second));
    }
    nanoarrow::UniqueBuffer metadata;
    check(ArrowMetadataBuilderInit(metadata.get(), nullptr));
    for (const auto& [key, value] : properties)
      check(ArrowMetadataBuilderAppend(metadata.get(), view_of(key), view_of(value)));
    check(ArrowSchemaSetMetadata(schema_.get(), reinterpret_cast<const char*>(metadata->data)));

    ArrowIpcOutputStream output{put, [](ArrowIpcOutputStream* stream) { stream->release = nullptr; }, this};
    check(ArrowIpcWriterInit(writer_.get(), &output));
    check(ArrowIpcWriterWriteSchema(writer_.get(), schema_.get(), nullptr));
  }

  /// `fill` appends so many values to each column.
  void add_batch(std::size_t count, const std::function<void(std::size_t column, ArrowArray&)>& fill) {
    nanoarrow::UniqueArray batch;
    check(ArrowArrayInitFromSchema(batch.get(), schema_.get(), nullptr));
    check(ArrowArrayStartAppending(batch.get()));
    for (std::int64_t column = 0; column < batch->n_children; ++column) fill(column, *batch->children[column]);
    batch->length = static_cast<std::int64_t>(count);
    check(ArrowArrayFinishBuildingDefault(batch.get(), nullptr));
    nanoarrow::UniqueArrayView view;
    check(ArrowArrayViewInitFromSchema(view.get(), schema_.get(), nullptr));
    check(ArrowArrayViewSetArray(view.get(), batch.get(), nullptr));
    check(ArrowIpcWriterWriteArrayView(writer_.get(), view.get(), nullptr));
  }

  void finish() { check(ArrowIpcWriterWriteArrayView(writer_.get(), nullptr, nullptr)); }

  void check(ArrowErrorCode code) const {
    if (failure_) std::rethrow_exception(failure_);
    if (code == ENOMEM) throw std::bad_alloc();
    if (code != NANOARROW_OK) throw OutputError(fmt::format("Arrow cannot encode a table (error {})", code));
  }

 private:
  static ArrowErrorCode put(ArrowIpcOutputStream* stream, const void* bytes, std::int64_t size, std::int64_t* written,
                            ArrowError* /*error*/) {
    auto& self = *static_cast<Stream*>(stream->private_data);
    try {
      self.owner_.write({static_cast<const char*>(bytes), static_cast<std::size_t>(*written = size)});
      return NANOARROW_OK;
    } catch (...) {
      self.failure_ = std::current_exception();
      return EIO;
    }
  }

  TableWriter& owner_;
  std::exception_ptr failure_;
  nanoarrow::UniqueSchema schema_;
  nanoarrow::ipc::UniqueWriter writer_;
};

TableWriter::TableWriter(const std::filesystem::path& file) : file_(file, false, StagedFile::Publishing::Atomic) {
  write(fmt::format("{:{}}\n", fmt::format("{}{}", kCheckpointHeading, kCheckpointFormat), kHeadingBytes - 1));
}

void TableWriter::write(std::string_view bytes) {
  if (bytes.empty()) return;
  checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  file_.write(bytes);
}

void TableWriter::write_rows(const TableProperties& properties, std::span<const frontend::Column> columns,
                             const std::function<void(const RowChunks&)>& produce) {
  std::vector<std::pair<std::string, ArrowType>> types;
  for (const frontend::Column& column : columns) types.emplace_back(column.name, type_of(column.kind));
  Stream stream(*this, properties, types);
  const std::size_t arity = columns.size();
  const std::size_t most_rows = kBatchBytes / sizeof(frontend::Value) / std::max<std::size_t>(arity, 1);
  produce([&](std::span<const frontend::Value> values, std::uint64_t count) {
    for (std::size_t first = 0; first < count; first += most_rows) {
      const std::size_t rows = std::min<std::size_t>(most_rows, count - first);
      stream.add_batch(rows, [&](std::size_t column, ArrowArray& array) {
        ArrowBuffer* const buffer = ArrowArrayBuffer(&array, 1);
        stream.check(ArrowBufferResize(buffer, static_cast<std::int64_t>(rows * sizeof(frontend::Value)), 0));
        auto* const to = reinterpret_cast<frontend::Value*>(buffer->data);
        for (std::size_t row = 0; row < rows; ++row) to[row] = values[(first + row) * arity + column];
        array.length = static_cast<std::int64_t>(rows);
      });
    }
  });
  stream.finish();
}

void TableWriter::write_texts(const TableProperties& properties, std::size_t count,
                              const std::function<OptionalText(std::size_t)>& text) {
  const std::pair<std::string, ArrowType> column{"text", NANOARROW_TYPE_LARGE_BINARY};
  Stream stream(*this, properties, {&column, 1});
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    for (std::size_t bytes = 0; end < count && bytes < kBatchBytes; ++end)
      bytes += sizeof(std::int64_t) + text(end).value_or("").size();
    stream.add_batch(end - first, [&](std::size_t /*column*/, ArrowArray& array) {
      for (std::size_t at = first; at < end; ++at) {
        const OptionalText next = text(at);
        stream.check(next ? ArrowArrayAppendString(&array, {next->data(), std::ssize(*next)})
                          : ArrowArrayAppendNull(&array, 1));
      }
    });
  }
  stream.finish();
}

void TableWriter::publish() {
  file_.write({reinterpret_cast<const char*>(&checksum_), sizeof checksum_});
  file_.close();
  file_.publish();
}

}  // namespace warplog::runtime
