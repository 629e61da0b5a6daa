#include "runtime/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace warplog::runtime {
namespace {

using Action = frontend::Directive::Action;

Transfer default_transfer(const frontend::Directive& directive, const std::string& name) {
  if (directive.action == Action::Input) return {Transfer::Kind::ReadFile, directive.relation, name + ".facts"};
  if (directive.action == Action::Output) return {Transfer::Kind::WriteFile, directive.relation, name + ".csv"};
  return {Transfer::Kind::PrintSize, directive.relation};
}

/// Returns whether the parameter is supported.
bool apply_parameter(Transfer& transfer, const std::string& key, const std::string& value) {
  if (value.empty()) return false;
  if (key == "filename") {
    transfer.file = value;
  } else if (key == "delimiter") {
    transfer.delimiter = value;
  } else if (key == "IO" && value == "stdout" && transfer.kind == Transfer::Kind::WriteFile) {
    transfer.kind = Transfer::Kind::PrintRows;
  } else {
    return key == "IO" && value == "file";
  }
  return true;
}

}  // namespace

std::vector<Transfer> resolve_transfers(const frontend::Program& program,
                                        std::vector<frontend::Diagnostic>& diagnostics) {
  std::vector<Transfer> transfers;
  for (const frontend::Directive& directive : program.directives) {
    Transfer transfer = default_transfer(directive, program.relations[directive.relation].name);
    for (const auto& [key, value] : directive.parameters) {
      if (apply_parameter(transfer, key, value)) continue;
      diagnostics.push_back({
          .position = directive.position,
          .message = fmt::format("the parameter {}={:?} is not supported", key, value),
          .notes = {"a directive takes filename, delimiter and IO=file; .output also takes IO=stdout"},
      });
    }
    if (std::ranges::find(transfers, transfer) == transfers.end()) transfers.push_back(std::move(transfer));
  }
  return transfers;
}

}  // namespace warplog::runtime
