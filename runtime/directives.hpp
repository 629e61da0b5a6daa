// Carries out a program's `.input`, `.output` and `.printsize` directives, or others like them.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <span>
#include <stop_token>

#include "runtime/session.hpp"

namespace warplog::runtime {

/// As Format::read.
using InputReader =
    std::function<Warnings(const Transfer&, const frontend::Relation&, const Origin&, Dictionary&, const RowSink&)>;
/// In the transfer's own format.
Warnings read_input(const Transfer& transfer, const frontend::Relation& relation, const Origin& origin,
                    Dictionary& dictionary, const RowSink& sink);

void load_inputs(Session& session, std::span<const Transfer> transfers, const std::filesystem::path& directory,
                 std::istream& console, const InputReader& read = read_input);

/// Without a directory, the rows meant for files go to the console too.
Warnings write_outputs(Session& session, std::span<const Transfer> transfers,
                       const std::optional<std::filesystem::path>& directory, std::ostream& console,
                       const std::stop_token& stop);

/// `-D -` prints every relation under the names of its columns, whatever its directive says.
[[nodiscard]] Transfer sent_to_console(Transfer transfer);

/// A transfer in the format that the file's name tells. Throws UsageError if that cannot hold the relation.
Transfer transfer_for_file(const Session& session, frontend::Directive::Action action, RelationId relation,
                           const std::filesystem::path& file);

/// As Database::import_file.
void import_file(Session& session, const std::string& relation, const std::filesystem::path& file);

/// Whether Database::save wrote the facts in that directory.
[[nodiscard]] bool is_saved_directory(const std::filesystem::path& directory);

}  // namespace warplog::runtime
