#include "cli/proofs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/terminal_text.hpp"

namespace warplog::cli {

std::string describe_proof(Database& database, const std::string& fact, const WhyOptions& options,
                           std::string_view deeper, std::string_view whynot) {
  try {
    const Proof proof = database.why(fact, options);
    if (std::ranges::count(proof.steps, Proof::Reason::Cut, &Proof::Step::reason) == 0) return to_string(proof);
    return fmt::format("{}cut at depth {}; for more, use {} {}\n", to_string(proof), options.depth, deeper,
                       std::max<std::uint64_t>(2 * std::uint64_t{options.depth}, 1));
  } catch (const QueryError& error) {
    if (!std::string_view(error.what()).ends_with("does not hold")) throw;
    throw QueryError(fmt::format("{}; {} tells why not", error.what(), whynot));
  }
}

void print_proofs(Database& database, const Arguments& arguments) {
  for (const std::string& fact : arguments.facts_to_prove) {
    const std::string text =
        describe_proof(database, fact, {.depth = arguments.why_depth}, "--why-depth", ".whynot in warplog -i");
    std::cout << (isatty(STDOUT_FILENO) == 0 ? text : printable(text)) << std::flush;
    if (!std::cout) throw OutputError("cannot write to standard output");
  }
}

}  // namespace warplog::cli
