#include <fmt/format.h>
#include <nanoarrow/nanoarrow_ipc.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <exception>
#include <future>
#include <nanoarrow/nanoarrow.hpp>
#include <system_error>
#include <thread>

#include "runtime/checkpoint/table_file.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {

struct TableReader::State {
  /// Several threads may call this at once.
  std::size_t read_at(std::uint64_t offset, void* to, std::size_t count) const {
    std::size_t done = 0;
    while (done < count) {
      const ssize_t got =
          pread(fileno(file.get()), static_cast<char*>(to) + done, count - done, static_cast<off_t>(offset + done));
      if (got < 0) fail_to_read();
      if (got == 0) break;
      done += static_cast<std::size_t>(got);
    }
    return done;
  }

  std::size_t read(void* to, std::size_t count) {
    count = read_at(position, to, std::min<std::uint64_t>(count, end - position));
    position += count;
    return count;
  }

  [[nodiscard]] uLong checksum_of(std::uint64_t first, std::uint64_t count) const {
    std::vector<Bytef> block(std::min<std::uint64_t>(count, 1 << 18));
    uLong checksum = 0;
    for (std::uint64_t done = 0; done < count; done += block.size())
      checksum = crc32_z(checksum, block.data(),
                         read_at(first + done, block.data(), std::min<std::uint64_t>(block.size(), count - done)));
    return checksum;
  }

  /// Comes first, because the decoder trusts the offsets in what it is given.
  void verify_checksum() {
    std::uint64_t stored = 0;
    if (end < position + sizeof stored) refuse("it ends early");
    end -= sizeof stored;
    read_at(end, &stored, sizeof stored);
    constexpr std::uint64_t kLeastPart = 1 << 23;
    const std::uint64_t part = std::max(kLeastPart, end / std::max(std::thread::hardware_concurrency(), 1U) + 1);
    std::vector<std::pair<std::future<uLong>, std::uint64_t>> parts;
    for (std::uint64_t first = 0; first < end; first += part) {
      const std::uint64_t count = std::min(part, end - first);
      parts.emplace_back(std::async(first == 0 ? std::launch::deferred : std::launch::async,
                                    [this, first, count] { return checksum_of(first, count); }),
                         count);
    }
    uLong checksum = 0;
    for (auto& [sum, count] : parts) checksum = crc32_combine(checksum, sum.get(), static_cast<z_off_t>(count));
    if (checksum != stored) refuse("its checksum does not match, so it was cut short or altered");
  }

  [[noreturn]] void fail_to_read() const {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: the checkpoint is damaged: {}", path.string(), cause));
  }

  void check(ArrowErrorCode code) const {
    if (failure) std::rethrow_exception(failure);
    if (code != NANOARROW_OK) refuse("a table cannot be decoded");
  }

  nanoarrow::UniqueArray next_batch() {
    nanoarrow::UniqueArray batch;
    check(ArrowArrayStreamGetNext(stream.get(), batch.get(), nullptr));
    return batch;
  }

  /// One thread reads a batch while the caller's takes the one before.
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
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  std::uint64_t position = 0;
  std::uint64_t end = 0;  ///< Of the tables.
  std::exception_ptr failure;
  nanoarrow::UniqueArrayStream stream;
  nanoarrow::UniqueSchema schema;
  TableProperties properties;
};

TableReader::TableReader(const std::filesystem::path& file) : state_(std::make_unique<State>()) {
  state_->path = file;
  state_->file.reset(std::fopen(file.c_str(), "rbe"));
  struct stat status{};
  if (!state_->file || fstat(fileno(state_->file.get()), &status) != 0) state_->fail_to_read();
  state_->end = static_cast<std::uint64_t>(status.st_size);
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
  state_->verify_checksum();
}

TableReader::~TableReader() = default;

std::uint64_t TableReader::file_bytes() const { return state_->end; }

void TableReader::refuse(std::string_view cause) const { state_->refuse(cause); }

const TableProperties& TableReader::next() {
  State& state = *state_;
  const auto read = [](ArrowIpcInputStream* stream, std::uint8_t* to, std::int64_t bytes, std::int64_t* count,
                       ArrowError* /*error*/) -> ArrowErrorCode {
    State& self = *static_cast<State*>(stream->private_data);
    try {
      *count = static_cast<std::int64_t>(self.read(to, bytes));
      return NANOARROW_OK;
    } catch (...) {
      self.failure = std::current_exception();
      return EIO;
    }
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
  if (state_->position != state_->end) refuse("more follows its end");
}

}  // namespace warplog::runtime
