#include "runtime/io/parquet_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nanoarrow/nanoarrow.hpp>
#include <set>

#include "modules/parquet.hpp"
#include "runtime/io/arrow_batch.hpp"
#include "runtime/io/arrow_numbers.hpp"
#include "runtime/io/arrow_reader.hpp"
#include "runtime/io/bad_fact.hpp"
#include "runtime/io/modules.hpp"

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;
using frontend::Kind;
using frontend::Relation;
using modules::Parquet;

constexpr std::string_view kMagic = "PAR1";
constexpr std::string_view kEncryptedMagic = "PARE";
constexpr std::int64_t kRowsPerGroup = 1 << 17;
constexpr std::size_t kTextBytesPerGroup = 32 << 20;

Kind kind_for(ArrowType type) {
  if (type == NANOARROW_TYPE_UINT64) return Kind::Unsigned;
  if (type == NANOARROW_TYPE_HALF_FLOAT || type == NANOARROW_TYPE_FLOAT || type == NANOARROW_TYPE_DOUBLE)
    return Kind::Float;
  return is_text(type) ? Kind::Symbol : Kind::Number;
}

/// Holds a file open. Its members throw InputError.
class ParquetFile {
 public:
  ParquetFile(const fs::path& file, const Relation& relation)
      : file_(file), relation_(relation), bytes_(open_file(file, relation)) {
    const std::string_view bytes = bytes_.view();
    if (bytes.starts_with(kEncryptedMagic)) fail("it is encrypted");
    if (!bytes.starts_with(kMagic)) fail(bytes.empty() ? "it is empty" : "it is not a Parquet file");
    if (!bytes.ends_with(kMagic)) fail("it is cut short, or still being written");
    try {
      parquet_ = &load_module<Parquet>();
    } catch (const std::runtime_error& cause) {
      fail(cause.what());
    }
    if (!parquet_->read_schema(bytes, *schema_.get(), failure_)) fail(failure_.text());
    names_ = field_names(*schema_.get());
    // pandas stores a frame's unnamed index after its columns.
    while (!names_.empty() && names_.back().starts_with("__index_level_")) names_.pop_back();
  }

  [[nodiscard]] std::vector<Kind> kinds() const {
    std::vector<Kind> kinds;
    for (const ArrowSchema* const field : std::span(schema_->children, names_.size())) {
      ArrowSchemaView type{};
      ArrowSchemaViewInit(&type, field->dictionary != nullptr ? field->dictionary : field, nullptr);
      kinds.push_back(kind_for(type.type));
    }
    return kinds;
  }

  Warnings read(const TableOptions& options, Dictionary& dictionary, const RowSink& sink) {
    const std::vector<std::size_t> places = choose(options);
    const std::set<std::size_t> distinct(places.begin(), places.end());
    const std::vector<std::size_t> fields(distinct.begin(), distinct.end());
    TableOptions among_fields{.skips_nulls = options.skips_nulls};
    for (const std::size_t place : places)
      among_fields.columns.emplace_back(static_cast<int>(std::ranges::find(fields, place) - fields.begin()));

    nanoarrow::UniqueArrayStream stream;
    if (!parquet_->read(bytes_.view(), fields, *stream.get(), failure_)) fail(failure_.text());
    read_arrow(*stream.get(), among_fields, fmt::format("{}: error: {}", file_.native(), relation_.name), relation_,
               dictionary, sink);
    return options.columns.empty() ? misplaced(places) : Warnings{};
  }

 private:
  [[nodiscard]] std::vector<std::size_t> choose(const TableOptions& options) const {
    try {
      return choose_fields(names_, options, relation_);
    } catch (const BadFact& cause) {
      fail(cause.what());
    }
  }

  [[nodiscard]] Warnings misplaced(std::span<const std::size_t> places) const {
    for (std::size_t at = 0; at < places.size(); ++at) {
      const std::string& name = names_[places[at]];
      const std::string& target = relation_.columns[at].name;
      if (name == target || std::ranges::count(relation_.columns, name, &frontend::Column::name) == 0) continue;
      return {fmt::format("{}: warning: the column {} goes to {} of {} by position; `columns` picks them by name",
                          file_.native(), name, target, relation_.name)};
    }
    return {};
  }

  [[noreturn]] void fail(std::string_view cause) const { throw unreadable(file_.native(), relation_, cause); }

  fs::path file_;
  const Relation& relation_;
  InputBytes bytes_;
  const Parquet* parquet_ = nullptr;
  modules::Failure failure_;
  nanoarrow::UniqueSchema schema_;
  std::vector<std::string> names_;
};

Warnings read(const Transfer& transfer, const Relation& relation, const Origin& origin, Dictionary& dictionary,
              const RowSink& sink) {
  return ParquetFile(origin.directory / transfer.file, relation).read(transfer.table, dictionary, sink);
}

/// The groups do not depend on how the rows arrive, so every run writes the same file.
void write(const Transfer& transfer, const Relation& relation, const RowSource& rows, const Dictionary& dictionary,
           Destination& destination) {
  const auto unwritable = [&](std::string_view cause) {
    return OutputError(fmt::format("cannot write {}: {}", (destination.directory / transfer.file).native(), cause));
  };
  ArrowBatch batch(relation.columns, dictionary);
  modules::Failure failure;
  std::unique_ptr<modules::ParquetWriter> writer;
  try {
    writer.reset(load_module<Parquet>().make_writer(*batch.schema().get(), failure));
  } catch (const std::runtime_error& cause) {
    throw unwritable(cause.what());
  }
  if (!writer) throw unwritable(failure.text());

  StagedFile& file = destination.add_file(transfer);
  const auto keep = [&](bool is_written) {
    if (!is_written) throw unwritable(failure.text());
    file.write(writer->bytes());
  };
  const auto write_group = [&] { keep(writer->write(*batch.take().get(), failure)); };
  const std::size_t arity = relation.columns.size();
  rows([&](std::span<const frontend::Value> values, std::uint64_t count) {
    for (std::uint64_t row = 0; row < count; ++row) {
      try {
        batch.append(values.subspan(row * arity, arity));
      } catch (const BadFact& cause) {
        throw unwritable(cause.what());
      }
      if (batch.rows() == kRowsPerGroup || batch.text_bytes() >= kTextBytesPerGroup) write_group();
    }
  });
  if (batch.rows() > 0) write_group();
  keep(writer->finish(failure));
  file.close();
}

}  // namespace

const Format kParquet{read, write};

std::vector<Kind> parquet_kinds(const fs::path& file, const std::string& relation) {
  const Relation undeclared{relation};
  return ParquetFile(file, undeclared).kinds();
}

}  // namespace warplog::runtime
