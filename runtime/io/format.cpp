#include "runtime/io/format.hpp"

#include <fmt/format.h>

#include <ostream>

#include "runtime/io/json_formats.hpp"
#include "runtime/io/sqlite_format.hpp"
#include "runtime/io/text_formats.hpp"

namespace warplog::runtime {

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
    default:
      return kTextFile;
  }
}

void check_console(const std::ostream& console) {
  if (!console) throw OutputError("cannot write to the console");
}

InputError unreadable(std::string_view source, const frontend::Relation& relation, std::string_view cause) {
  return InputError{fmt::format("{}: error: cannot read the facts of {}: {}", source, relation.name, cause)};
}

}  // namespace warplog::runtime
