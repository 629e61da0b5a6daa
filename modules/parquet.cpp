#include "modules/parquet.hpp"

#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <exception>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace warplog::modules {
namespace {

using arrow::Result;
using arrow::Status;
using parquet::arrow::FileReader;

/// Arrow reports some failures as a status, and throws others.
template <class Action>
Status status_of(const Action& action) noexcept {
  try {
    return action();
  } catch (const std::exception& error) {
    return Status::IOError(error.what());
  }
}

template <class Action>
bool attempt(Failure& failure, const Action& action) noexcept {
  const Status status = status_of(action);
  failure.set(status.message());
  return status.ok();
}

/// It starts none of Arrow's threads, which a forked child would wait for in vain.
Result<std::unique_ptr<FileReader>> open(std::string_view file) {
  parquet::ReaderProperties file_properties(arrow::system_memory_pool());
  file_properties.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  // In nanoseconds, Spark's old timestamps wrap around outside the years 1677 to 2262. Spark counts microseconds.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(
      builder.Open(std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(file)), file_properties));
  return builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build();
}

/// Parquet numbers the leaves of nested fields.
void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

/// Keeps the file's reader alive for its batches.
class Batches : public arrow::RecordBatchReader {
 public:
  Batches(std::unique_ptr<FileReader> file, std::unique_ptr<RecordBatchReader> batches)
      : file_(std::move(file)), batches_(std::move(batches)) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }
  Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    return status_of([&] { return batches_->ReadNext(batch); });
  }

 private:
  std::unique_ptr<FileReader> file_;
  std::unique_ptr<RecordBatchReader> batches_;
};

bool read_schema(std::string_view file, ArrowSchema& schema, Failure& failure) noexcept {
  return attempt(failure, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(const auto reader, open(file));
    std::shared_ptr<arrow::Schema> found;
    ARROW_RETURN_NOT_OK(reader->GetSchema(&found));
    return arrow::ExportSchema(*found, &schema);
  });
}

bool read(std::string_view file, std::span<const std::size_t> fields, ArrowArrayStream& stream,
          Failure& failure) noexcept {
  return attempt(failure, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(auto reader, open(file));
    std::vector<int> groups(reader->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    std::vector<int> leaves;
    for (const std::size_t field : fields) add_leaves(reader->manifest().schema_fields.at(field), leaves);
    ARROW_ASSIGN_OR_RAISE(auto batches, reader->GetRecordBatchReader(groups, leaves));
    return arrow::ExportRecordBatchReader(std::make_shared<Batches>(std::move(reader), std::move(batches)), &stream);
  });
}

/// Holds what has been written until the caller has taken it.
class PendingBytes : public arrow::io::OutputStream {
 public:
  Status Write(const void* data, std::int64_t size) override {
    bytes.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    position_ += size;
    return Status::OK();
  }
  Status Close() override { return Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] Result<std::int64_t> Tell() const override { return position_; }

  std::string bytes;

 private:
  std::int64_t position_ = 0;
};

class Writer : public ParquetWriter {
 public:
  Status open(ArrowSchema& schema) {
    ARROW_ASSIGN_OR_RAISE(schema_, arrow::ImportSchema(&schema));
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(arrow::system_memory_pool())->compression(arrow::Compression::SNAPPY);
    properties.enable_page_checksum();
    return parquet::arrow::FileWriter::Open(*schema_, arrow::system_memory_pool(), pending_, properties.build())
        .Value(&file_);
  }

  bool write(ArrowArray& batch, Failure& failure) noexcept override {
    return attempt(failure, [&]() -> Status {
      forget_taken_bytes();
      ARROW_ASSIGN_OR_RAISE(const auto rows, arrow::ImportRecordBatch(&batch, schema_));
      ARROW_RETURN_NOT_OK(file_->NewRowGroup());
      for (const auto& column : rows->columns()) ARROW_RETURN_NOT_OK(file_->WriteColumnChunk(*column));
      return Status::OK();
    });
  }

  bool finish(Failure& failure) noexcept override {
    forget_taken_bytes();
    return attempt(failure, [&] { return file_->Close(); });
  }

  [[nodiscard]] std::string_view bytes() const noexcept override { return pending_->bytes; }

 private:
  /// What opening wrote goes out with the first call.
  void forget_taken_bytes() {
    if (std::exchange(has_begun_, true)) pending_->bytes.clear();
  }

  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<PendingBytes> pending_ = std::make_shared<PendingBytes>();
  std::unique_ptr<parquet::arrow::FileWriter> file_;
  bool has_begun_ = false;
};

ParquetWriter* make_writer(ArrowSchema& schema, Failure& failure) noexcept {
  std::unique_ptr<Writer> writer;
  const bool is_open = attempt(failure, [&] {
    writer = std::make_unique<Writer>();
    return writer->open(schema);
  });
  return is_open ? writer.release() : nullptr;
}

constexpr Parquet kParquet{read_schema, read, make_writer};

}  // namespace
}  // namespace warplog::modules

WARPLOG_MODULE_ENTRY warplog_parquet_1() { return &warplog::modules::kParquet; }
