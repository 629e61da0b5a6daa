#include "runtime/program_revision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/wording.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

template <class Named>
std::uint32_t find_by_name(const std::vector<Named>& all, const std::string& name, std::string_view noun) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return static_cast<std::uint32_t>(found - all.begin());
  std::vector<std::string_view> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  std::string message = fmt::format("there is no {} {}", noun, frontend::quote(name));
  for (const std::string& note : frontend::suggest(name, names)) message += "; " + note;
  throw NameError(message);
}

}  // namespace

ProgramRevision::ProgramRevision(frontend::Revision revision, const Options& options, std::size_t known_directives)
    : compiled_(std::make_shared<CompiledProgram>(std::move(revision.compilation), options, known_directives)),
      draft_(std::move(revision.draft)) {}

ProgramRevision ProgramRevision::add(frontend::Text text, const Options& options) const {
  ProgramRevision next(draft().add(std::move(text)), options, compiled_->transfers.size());
  next.compiled().require_runnable();
  return next;
}

ProgramRevision ProgramRevision::retract(frontend::Text text, const Options& options) const {
  return {draft().retract(std::move(text)), options, compiled_->transfers.size()};
}

const frontend::Draft& ProgramRevision::draft() const {
  if (!draft_)
    throw UsageError("the database was made with outputs_only, so it can only be loaded, run and written out");
  return *draft_;
}

std::vector<frontend::WrittenRule> ProgramRevision::written_rules() const {
  return draft_ ? draft_->rules() : compiled_->written_rules;
}

frontend::RelationId ProgramRevision::find_relation(const std::string& name) const {
  return find_by_name(program().relations, name, "relation");
}

std::uint32_t ProgramRevision::find_functor(const std::string& name) const {
  return find_by_name(program().functors, name, "functor");
}

frontend::RelationId ProgramRevision::find_readable(const std::string& name) const {
  static_cast<void>(draft());
  const frontend::RelationId id = find_relation(name);
  if (program().relations[id].is_inlined)
    throw UsageError(name + " has an inline rule that means something only where it is used; ask a query instead");
  return id;
}

}  // namespace warplog::runtime
