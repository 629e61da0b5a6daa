#include <fmt/format.h>
#include <nanoarrow/nanoarrow_ipc.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <future>
#include <nanoarrow/nanoarrow.hpp>
#include <system_error>

#include "runtime/checkpoint/table_file.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {

struct TableReader::State {
  std::size_t read(void* to, std::size_t bytes) {
    const auto count =
        static_cast<std::size_t>(file.read(static_cast<char*>(to), static_cast<std::streamsize>(bytes)).gcount());
    if (count > 0) checksum = crc32_z(checksum, static_cast<const Bytef*>(to), count);
    return count;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: the checkpoint is damaged: {}", path.string(), cause));
  }

  void check(ArrowErrorCode code) const {
    if (code != NANOARROW_OK) refuse(file.eof() ? "it ends early" : "a table cannot be decoded");
  }

  nanoarrow::UniqueArray next_batch() {
    nanoarrow::UniqueArray batch;
    check(ArrowArrayStreamGetNext(stream.get(), batch.get(), nullptr));
    return batch;
  }

  /// One thread reads and sums a batch while the caller's takes the one before.
  void for_each_batch(const std::function<void(const ArrowArrayView&)>& take) {
    nanoarrow::UniqueArrayView view;
    check(ArrowArrayViewInitFromSchema(view.get(), schema.get(), nullptr));
    constexpr std::int64_t kRowsWorthThread = 1024;
    for (nanoarrow::UniqueArray batch = next_batch(); batch->release != nullptr;) {
      auto following = std::async(batch->length < kRowsWorthThread ? std::launch::deferred : std::launch::async,
                                  [this] { return next_batch(); });
      if (ArrowArrayViewSetArray(view.get(), batch.get(), nullptr) != NANOARROW_OK) refuse("a batch is malformed");
      take(*view.get());
      batch = following.get();
    }
    const std::uint64_t expected = checksum;
    std::uint64_t stored = 0;
    if (read(&stored, sizeof stored) < sizeof stored) refuse("it ends early");
    if (stored != expected) refuse("a checksum does not match");
  }

  void require_columns(std::size_t count, std::string_view formats) const {
    const auto fits = [&](const ArrowSchema* column) {
      return std::strlen(column->format) == 1 && formats.find(*column->format) != std::string_view::npos;
    };
    if (static_cast<std::size_t>(schema->n_children) != count ||
        !std::all_of(schema->children, schema->children + count, fits))
      refuse("a table has the wrong columns");
  }

  std::filesystem::path path;
  std::ifstream file;
  std::uint64_t checksum = 0;
  nanoarrow::UniqueArrayStream stream;
  nanoarrow::UniqueSchema schema;
  TableProperties properties;
};

TableReader::TableReader(const std::filesystem::path& file) : state_(std::make_unique<State>()) {
  state_->path = file;
  state_->file.open(file, std::ios::binary);
  if (!state_->file)
    throw InputError(fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)));
  std::string heading(kHeadingBytes, '\0');
  heading.resize(state_->read(heading.data(), heading.size()));
  unsigned format = 0;
  if (heading.starts_with(kCheckpointHeading))
    std::from_chars(heading.data() + kCheckpointHeading.size(), heading.data() + heading.size(), format);
  if (format < kCheckpointFormat)
    throw InputError(fmt::format("{} is not a checkpoint of warplog, or its start is damaged", file.string()));
  if (format > kCheckpointFormat)
    throw InputError(
        fmt::format("{} has stored format {}, of a later version of warplog; this one reads up to format {}",
                    file.string(), format, kCheckpointFormat));
}

TableReader::~TableReader() = default;

std::uint64_t TableReader::file_bytes() const {
  std::error_code ignored;
  return std::filesystem::file_size(state_->path, ignored);
}

void TableReader::refuse(std::string_view cause) const { state_->refuse(cause); }

const TableProperties& TableReader::next() {
  State& state = *state_;
  const auto read = [](ArrowIpcInputStream* stream, std::uint8_t* to, std::int64_t bytes, std::int64_t* count,
                       ArrowError* /*error*/) -> ArrowErrorCode {
    *count = static_cast<std::int64_t>(static_cast<State*>(stream->private_data)->read(to, bytes));
    return NANOARROW_OK;
  };
  ArrowIpcInputStream input{read, [](ArrowIpcInputStream* stream) { stream->release = nullptr; }, &state};
  ArrowIpcArrayStreamReaderOptions options{.field_index = -1, .use_shared_buffers = 1};
  state.stream.reset();
  state.schema.reset();
  state.check(ArrowIpcArrayStreamReaderInit(state.stream.get(), &input, &options));
  state.check(ArrowArrayStreamGetSchema(state.stream.get(), state.schema.get(), nullptr));

  state.properties = {{"table", ""}};
  ArrowMetadataReader metadata{};
  state.check(ArrowMetadataReaderInit(&metadata, state.schema->metadata));
  for (ArrowStringView key{}, value{}; metadata.remaining_keys > 0;) {
    state.check(ArrowMetadataReaderRead(&metadata, &key, &value));
    state.properties[std::string(key.data, key.size_bytes)] = std::string(value.data, value.size_bytes);
  }
  return state.properties;
}

void TableReader::read_rows(std::size_t arity, const RowChunks& sink) {
  state_->require_columns(arity, "lLg");
  std::vector<frontend::Value> values;
  state_->for_each_batch([&](const ArrowArrayView& batch) {
    const auto rows = static_cast<std::size_t>(batch.length);
    values.resize(rows * arity);
    for (std::size_t column = 0; column < arity; ++column) {
      const std::int64_t* const from = batch.children[column]->buffer_views[1].data.as_int64;
      for (std::size_t row = 0; row < rows; ++row) values[row * arity + column] = from[row];
    }
    sink(values, rows);
  });
}

void TableReader::read_texts(const std::function<void(OptionalText)>& sink) {
  state_->require_columns(1, "Z");
  state_->for_each_batch([&](const ArrowArrayView& batch) {
    const ArrowArrayView* const column = batch.children[0];
    for (std::int64_t row = 0; row < batch.length; ++row) {
      const ArrowStringView text = ArrowArrayViewGetStringUnsafe(column, row);
      sink(ArrowArrayViewIsNull(column, row) != 0 ? OptionalText() : std::string_view(text.data, text.size_bytes));
    }
  });
}

void TableReader::require_end() {
  if (state_->file.peek() != std::ifstream::traits_type::eof()) refuse("more follows its end");
}

}  // namespace warplog::runtime
