#include "runtime/io/format.hpp"

#include <fmt/format.h>

#include <ostream>
#include <set>

#include "frontend/wording.hpp"
#include "runtime/io/json_formats.hpp"
#include "runtime/io/parquet_format.hpp"
#include "runtime/io/rdf_format.hpp"
#include "runtime/io/sqlite_format.hpp"
#include "runtime/io/text_formats.hpp"

namespace warplog::runtime {
namespace {

/// A file in the same folder with another ending, or with nearly the same name.
std::string near_match(const std::filesystem::path& missing) {
  const auto base = [](const std::filesystem::path& file) {
    const std::string name = file.filename();
    return name.substr(0, name.find('.'));
  };
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(missing.parent_path() / ".", unreadable)) {
    if (entry.path().extension() != ".dl") names.insert(entry.path().filename());
  }
  for (const std::string& name : names) {
    if (base(name) == base(missing)) return fmt::format("; did you mean '{}'?", name);
  }
  std::vector<std::string_view> alike;
  for (const std::string& name : names) {
    if (name.ends_with(missing.extension().native())) alike.emplace_back(name);
  }
  const std::vector<std::string> notes = frontend::suggest(missing.filename().native(), alike);
  return notes.empty() ? "" : "; " + notes.front();
}

}  // namespace

StagedFile& Destination::add_file(const Transfer& transfer) {
  // The console may be redirected to one of these files, so the order of writes matters.
  console.flush();
  return files.emplace_back(directory / transfer.file, transfer.compress);
}

void Destination::publish() {
  for (const auto& [file, transaction] : transactions) transaction->prepare_commit();
  const auto all_or_none = PendingChange::guard();
  // A commit is likelier to fail than a rename, so it goes first.
  for (const auto& [file, transaction] : transactions) transaction->commit();
  for (StagedFile& file : files) file.publish();
}

const Format& format_of(Transfer::Medium medium) {
  switch (medium) {
    case Transfer::Medium::Console:
      return kTextConsole;
    case Transfer::Medium::Sqlite:
      return kSqlite;
    case Transfer::Medium::JsonFile:
      return kJsonFile;
    case Transfer::Medium::JsonConsole:
      return kJsonConsole;
    case Transfer::Medium::Parquet:
      return kParquet;
    case Transfer::Medium::Rdf:
      return kRdf;
    default:
      return kTextFile;
  }
}

InputBytes open_file(const std::filesystem::path& file, const frontend::Relation& relation) {
  if (std::error_code unknown; !std::filesystem::exists(file, unknown) && !unknown) {
    throw unreadable(file.native(), relation, "No such file or directory" + near_match(file));
  }
  return open_input(file, file.native(), relation);
}

void check_console(const std::ostream& console) {
  if (!console) throw OutputError("cannot write to the console");
}

InputError unreadable(std::string_view source, const frontend::Relation& relation, std::string_view cause) {
  return InputError{fmt::format("{}: error: cannot read the facts of {}: {}", source, relation.name, cause)};
}

}  // namespace warplog::runtime
