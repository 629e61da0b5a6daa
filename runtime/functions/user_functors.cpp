#include "runtime/functions/user_functors.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "frontend/diagnostic.hpp"
#include "runtime/functions/call_guard.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;

void collect_functors(const frontend::Body& body, std::set<std::uint32_t>& called) {
  for (const frontend::Call& call : body.calls) {
    if (call.function == frontend::Function::User) called.insert(call.functor);
  }
  for (const frontend::Aggregate& aggregate : body.aggregates) collect_functors(aggregate.body, called);
}

ffi_type* c_type(Kind kind) {
  if (kind == Kind::Symbol) return &ffi_type_pointer;
  if (kind == Kind::Float) return &ffi_type_double;
  return kind == Kind::Unsigned ? &ffi_type_uint64 : &ffi_type_sint64;
}

FunctorCall::Argument c_value(Kind kind, frontend::Value value, const SymbolTable& symbols) {
  if (kind == Kind::Symbol) return symbols.text(value).data();
  if (kind == Kind::Float) return std::bit_cast<double>(value);
  if (kind == Kind::Unsigned) return static_cast<std::uint64_t>(value);
  return value;
}

}  // namespace

void UserFunctors::CloseLibrary::operator()(void* library) const { dlclose(library); }

void UserFunctors::bind(std::span<const frontend::Rule> rules, std::span<const frontend::Functor> functors) {
  if (bindings_.size() == functors.size()) return;
  std::set<std::uint32_t> called;
  for (const frontend::Rule& rule : rules) collect_functors(rule.body, called);
  std::erase_if(called, [&](std::uint32_t id) { return bindings_.contains(id); });
  if (called.empty()) return;

  if (search_notes_.empty()) {
    if (wanted_.names.empty()) open("functors", wanted_.directories);
    for (const std::string& name : wanted_.names) open(name, wanted_.directories);
  }
  for (const std::uint32_t id : called) find(id, functors[id]);
}

void UserFunctors::open(const std::string& name, std::span<const std::string> directories) {
  const std::string file = fmt::format("lib{}.so", name);
  std::vector<std::filesystem::path> candidates;
  for (const std::filesystem::path directory : directories) candidates.push_back(directory / file);
  if (directories.empty()) candidates.emplace_back("./" + file);
  candidates.emplace_back(file);  // With no directory, the system's loader searches.

  for (const std::filesystem::path& candidate : candidates) {
    if (void* const library = dlopen(candidate.c_str(), RTLD_LAZY)) {
      libraries_.emplace_back(library);
      search_notes_.push_back(fmt::format("{} does not define it with C linkage", candidate.string()));
      return;
    }
    search_notes_.emplace_back(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
  }
}

void UserFunctors::find(std::uint32_t id, const frontend::Functor& functor) {
  Binding binding{.declaration = functor};
  for (const auto& library : libraries_) {
    binding.address = reinterpret_cast<void (*)()>(dlsym(library.get(), functor.name.c_str()));
    if (binding.address != nullptr) break;
  }
  if (binding.address == nullptr) {
    frontend::Diagnostic diagnostic{.position = functor.position,
                                    .message = fmt::format("no library has the functor {}", functor.name),
                                    .notes = search_notes_};
    diagnostic.notes.emplace_back("name its library with -l NAME, and the directory of libNAME.so with -L DIRECTORY");
    throw MissingFunctor(std::move(diagnostic));
  }

  for (const Kind kind : functor.parameters) binding.parameters.push_back(c_type(kind));
  if (ffi_prep_cif(&binding.signature, FFI_DEFAULT_ABI, static_cast<unsigned>(binding.parameters.size()),
                   c_type(functor.result), binding.parameters.data()) != FFI_OK) {
    throw std::logic_error("libffi refuses a signature of words, doubles and pointers");
  }
  bindings_[id] = std::move(binding);
}

void UserFunctors::sweep(const SymbolTable& symbols, bool has_freed) {
  for (auto& [id, binding] : bindings_) {
    std::vector<Kind> kinds = binding.declaration.parameters;
    kinds.push_back(binding.declaration.result);
    binding.answers.sweep([&](std::span<const Value> entry) {
      // A record may hold symbols that have been freed.
      return std::ranges::equal(kinds, entry, [&](Kind kind, Value value) {
        return kind == Kind::Symbol ? symbols.contains(value) : kind != Kind::Record || !has_freed;
      });
    });
  }
}

std::size_t UserFunctors::remembered_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [id, binding] : bindings_) bytes += binding.answers.bytes();
  return bytes;
}

UserFunctors::Value UserFunctors::call(std::uint32_t functor, std::span<const Value> arguments, SymbolTable& symbols) {
  Binding& binding = bindings_.at(functor);
  if (binding.supplied) return binding.answers.answer(arguments, [&] { return binding.supplied(arguments); });
  const frontend::Functor& declaration = binding.declaration;
  std::vector<FunctorCall::Argument> values(arguments.size());
  std::vector<void*> addresses(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = c_value(declaration.parameters[i], arguments[i], symbols);
    addresses[i] = std::visit([](auto& value) { return static_cast<void*>(&value); }, values[i]);
  }

  Value result = 0;
  const auto invoke = [&] { ffi_call(&binding.signature, binding.address, &result, addresses.data()); };
  call_guard == nullptr ? invoke() : call_guard({declaration.name, values}, std::cref(invoke));
  if (declaration.result != Kind::Symbol) return result;
  const auto* const text = std::bit_cast<const char*>(result);
  return symbols.intern(text == nullptr ? "" : text);
}

}  // namespace warplog::runtime
