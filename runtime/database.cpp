#include "warplog/database.hpp"

#include <fmt/format.h>

#include <iostream>
#include <iterator>
#include <sstream>
#include <utility>

#include "runtime/directives.hpp"
#include "runtime/exchange/tensors.hpp"
#include "runtime/exchange/values.hpp"
#include "runtime/io/arrow_reader.hpp"
#include "runtime/query.hpp"
#include "runtime/session.hpp"

namespace warplog {
namespace {

using runtime::Session;
using Action = frontend::Directive::Action;

Session::Source source_of(const std::vector<Row>& rows) {
  return [&rows](const frontend::Relation& relation, runtime::Dictionary& dictionary, const runtime::RowSink& sink) {
    std::vector<frontend::Value> values;
    values.reserve(rows.size() * relation.columns.size());
    for (const Row& row : rows) {
      try {
        runtime::encode(row, relation.columns, dictionary, values);
      } catch (const InputError& cause) {
        throw InputError(fmt::format("{}: row {}: {}", relation.name, &row - rows.data() + 1, cause.what()));
      }
    }
    sink(values, rows.size());
  };
}

Session::Source source_of(ArrowArrayStream& stream, const TableOptions& options) {
  return [&](const frontend::Relation& relation, runtime::Dictionary& dictionary, const runtime::RowSink& sink) {
    runtime::read_arrow(stream, options, relation.name, relation, dictionary, sink);
  };
}

runtime::Evaluator::Filler filler_of(std::span<const TensorView> tensors, runtime::RelationId id, Session& session) {
  if (!tensors.empty() && tensors.front().location == Location::Device) session.placement().prefer_gpu();
  return [tensors, id, &session](runtime::FactList& list) {
    runtime::append_tensors(tensors, session.program().relations[id], session.evaluator().backend(),
                            session.options().gpu, list);
  };
}

std::span<const runtime::Transfer> transfers_of(const Session& session, Directives which) {
  const runtime::CompiledProgram& compiled = session.compiled();
  const std::size_t first =
      which == Directives::Added ? session.first_added_transfer() : compiled.first_latest_transfer;
  return std::span(compiled.transfers).subspan(which == Directives::All ? 0 : first);
}

}  // namespace

Database::Database(std::shared_ptr<Session> session) : session_(std::move(session)) {}

Database::Database(std::string source, const Options& options)
    : Database(Session::make(frontend::Text{std::move(source), "<source>"}, options)) {}

Database Database::from_file(const std::filesystem::path& path, const Options& options) {
  return Database(Session::make(path, options));
}

std::string Database::check_file(const std::filesystem::path& path, const Options& options) {
  return runtime::CompiledProgram(frontend::compile_file(path, runtime::compile_options(options)), options).warnings;
}

Database::Database(Database&&) noexcept = default;
Database& Database::operator=(Database&&) noexcept = default;
Database::~Database() = default;

std::string Database::warnings() const {
  return session_->call([&] { return session_->compiled().warnings; });
}

std::optional<std::string> Database::pragma(const std::string& key) const {
  return session_->call([&] {
    const auto [first, end] = session_->compiled().pragmas.equal_range(key);
    return first == end ? std::nullopt : std::optional(std::prev(end)->second);
  });
}

std::vector<Relation> Database::relations() const {
  return session_->call([&] {
    std::vector<Relation> all;
    for (const frontend::Relation& relation : session_->program().relations)
      all.push_back({session_, relation.name, runtime::describe(relation.columns, session_->dictionary())});
    return all;
  });
}

Relation Database::operator[](const std::string& name) const {
  return session_->call([&] {
    const frontend::Relation& relation = session_->program().relations[session_->find(name)];
    return Relation(session_, name, runtime::describe(relation.columns, session_->dictionary()));
  });
}

void Database::insert(const std::string& relation, const std::vector<Row>& rows) {
  session_->call([&] { session_->insert(relation, source_of(rows)); });
}

void Database::insert_tensors(const std::string& relation, std::span<const TensorView> tensors) {
  session_->call([&] {
    const runtime::RelationId id = session_->find(relation);
    const runtime::Evaluator::Filler fill = filler_of(tensors, id, *session_);
    session_->evaluator().give(id, fill);
  });
}

void Database::insert_arrow(const std::string& relation, ArrowArrayStream& stream, const TableOptions& options) {
  session_->call([&] { session_->insert(relation, source_of(stream, options)); });
}

std::uint64_t Database::remove(const std::string& relation, const std::vector<Row>& rows) {
  return session_->call([&] { return session_->remove(relation, source_of(rows)); });
}

std::uint64_t Database::remove_tensors(const std::string& relation, std::span<const TensorView> tensors) {
  return session_->call([&] {
    const runtime::RelationId id = session_->find(relation);
    return session_->withdraw(id, filler_of(tensors, id, *session_));
  });
}

std::uint64_t Database::remove_arrow(const std::string& relation, ArrowArrayStream& stream,
                                     const TableOptions& options) {
  return session_->call([&] { return session_->remove(relation, source_of(stream, options)); });
}

std::string Database::add(std::string text, const Origin& origin) {
  return session_->call([&] { return session_->add({std::move(text), origin.name, origin.line}); });
}

bool Database::retract(std::string text, const Origin& origin) {
  return session_->call([&] { return session_->retract({std::move(text), origin.name, origin.line}); });
}

void Database::atomically(const std::function<void()>& action) {
  session_->call([&] { session_->atomically([&] { session_->allow_nested_calls(action); }); });
}

void Database::register_functor(const std::string& name, Functor functor) {
  if (!functor) throw UsageError("the functor " + name + " is empty");
  session_->call([&] { session_->register_functor(name, std::move(functor)); });
}

void Database::load_inputs(const std::filesystem::path& directory) { load_inputs(directory, std::cin); }

void Database::load_inputs(const std::filesystem::path& directory, std::istream& console, Directives which) {
  session_->call([&] { runtime::load_inputs(*session_, transfers_of(*session_, which), directory, console); });
}

void Database::import_file(const std::string& relation, const std::filesystem::path& file) {
  session_->call([&] { runtime::import_file(*session_, relation, file); });
}

Receipt Database::run(const RunOptions& options) {
  return session_->call([&] { return session_->run(options); });
}

Query Database::prepare(const std::string& text, const std::vector<std::string>& parameters) {
  return session_->call([&] { return Query(session_, runtime::prepare_query(*session_, text, parameters)); });
}

Rows Database::query(const std::string& text, const std::map<std::string, Value>& parameters,
                     const QueryOptions& options) {
  std::vector<std::string> names;
  Row arguments;
  for (const auto& [name, value] : parameters) {
    names.push_back(name);
    arguments.push_back(value);
  }
  return prepare(text, names).run(arguments, options);
}

void Database::set_debug_listener(std::shared_ptr<DebugListener> listener) {
  if (listener && listener->interface_info().major != 1) throw UsageError("the listener is for a later release");
  // The old listener is destroyed after the call, as its destructor may need locks of its own.
  session_->call([&] { std::swap(session_->debug_events.listener, listener); });
}

void Database::set_debug_state(const std::string& relation, bool watched) {
  session_->call([&] {
    static_cast<void>(session_->draft());
    session_->debug_events.watched.erase(session_->program().relations[session_->find(relation)].name);
    if (watched) session_->debug_events.watched.insert(relation);
  });
}

bool Database::debug_state(const std::string& relation) const {
  return session_->call([&] {
    return session_->debug_events.watched.contains(session_->program().relations[session_->find(relation)].name);
  });
}

void Database::check_outputs(const std::filesystem::path& directory) const {
  session_->call([&] {
    for (const runtime::Transfer& transfer : session_->compiled().transfers)
      if (transfer.action == Action::Output && transfer.uses_file())
        runtime::StagedFile::check_writable(directory / transfer.file);
  });
}

std::vector<std::string> Database::write_outputs(const std::filesystem::path& directory, std::ostream& console,
                                                 const std::stop_token& stop, Directives which) {
  return session_->call(
      [&] { return runtime::write_outputs(*session_, transfers_of(*session_, which), directory, console, stop); });
}

void Database::print_outputs(std::ostream& console, Directives which) {
  session_->call([&] { runtime::write_outputs(*session_, transfers_of(*session_, which), std::nullopt, console, {}); });
}

std::vector<std::string> Database::export_file(const std::string& relation, const std::filesystem::path& file,
                                               const std::stop_token& stop) {
  return session_->call([&] {
    runtime::Transfer transfer =
        runtime::transfer_for_file(*session_, Action::Output, session_->find_readable(relation), file);
    transfer.dialect.header_policy = runtime::Dialect::HeaderPolicy::Detect;
    std::ostringstream unused;
    return runtime::write_outputs(*session_, {&transfer, 1}, "", unused, stop);
  });
}

std::uint64_t Database::peak_bytes() const {
  return session_->call([&] { return session_->peak_bytes(); });
}

}  // namespace warplog
