#include "runtime/functions/user_functors.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <stdexcept>

#include "frontend/diagnostic.hpp"
#include "runtime/functions/argument_list.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;

ffi_type* c_type(Kind kind) {
  if (kind == Kind::Symbol) return &ffi_type_pointer;
  if (kind == Kind::Float) return &ffi_type_double;
  return kind == Kind::Unsigned ? &ffi_type_uint64 : &ffi_type_sint64;
}

}  // namespace

void UserFunctors::CloseLibrary::operator()(void* library) const { dlclose(library); }

void UserFunctors::bind(const frontend::FunctorSet& called, const frontend::Program& program) {
  if (!called.empty()) types_ = program.types;
  for (const std::uint32_t id : called)
    if (!bindings_.contains(id)) find(id, program.functors[id]);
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

void (*UserFunctors::find_address(const std::string& name))() {
  if (const auto linked = wanted_.linked.find(name); linked != wanted_.linked.end()) return linked->second;
  if (search_notes_.empty()) {
    if (wanted_.names.empty()) open("functors", wanted_.directories);
    for (const std::string& library : wanted_.names) open(library, wanted_.directories);
  }
  for (const auto& library : libraries_)
    if (void* const address = dlsym(library.get(), name.c_str())) return reinterpret_cast<void (*)()>(address);
  return nullptr;
}

void UserFunctors::find(std::uint32_t id, const frontend::Functor& functor) {
  Binding binding{.declaration = functor, .address = find_address(functor.name)};
  if (binding.address == nullptr) {
    frontend::Diagnostic diagnostic{.position = functor.position,
                                    .message = fmt::format("no library has the functor {}", functor.name),
                                    .notes = search_notes_};
    diagnostic.notes.emplace_back("name its library with -l NAME, and the directory of libNAME.so with -L DIRECTORY");
    throw MissingFunctor(std::move(diagnostic));
  }

  const auto type_of = [&](const frontend::Column& value) {
    return functor.is_stateful ? &ffi_type_sint64 : c_type(value.kind);
  };
  if (functor.is_stateful) binding.parameters = {&ffi_type_pointer, &ffi_type_pointer};
  for (const frontend::Column& parameter : functor.parameters) binding.parameters.push_back(type_of(parameter));
  if (ffi_prep_cif(&binding.signature, FFI_DEFAULT_ABI, static_cast<unsigned>(binding.parameters.size()),
                   type_of(functor.result), binding.parameters.data()) != FFI_OK) {
    throw std::logic_error("libffi refuses a signature of words, doubles and pointers");
  }
  bindings_[id] = std::move(binding);
}

void UserFunctors::sweep(bool has_freed) {
  for (auto& [id, binding] : bindings_) {
    std::vector<Kind> kinds;
    for (const frontend::Column& parameter : binding.declaration.parameters) kinds.push_back(parameter.kind);
    kinds.push_back(binding.declaration.result.kind);
    binding.answers.sweep([&](std::span<const Value> entry) {
      // A record may hold symbols that have been freed.
      return std::ranges::equal(kinds, entry, [&](Kind kind, Value value) {
        return kind == Kind::Symbol ? symbols_.contains(value) : kind != Kind::Record || !has_freed;
      });
    });
  }
}

std::size_t UserFunctors::remembered_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [id, binding] : bindings_) bytes += binding.answers.bytes();
  return bytes;
}

UserFunctors::Value UserFunctors::call(std::uint32_t functor, std::span<const Value> arguments) {
  Binding& binding = bindings_.at(functor);
  if (binding.supplied) return binding.answers.answer(arguments, [&] { return binding.supplied(arguments); });
  const frontend::Functor& declaration = binding.declaration;
  words_.clear();
  if (declaration.is_stateful) {
    words_.push_back(std::bit_cast<Value>(static_cast<souffle::SymbolTable*>(&souffle_symbols)));
    words_.push_back(std::bit_cast<Value>(static_cast<souffle::RecordTable*>(&souffle_records)));
  }
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const bool is_text = !declaration.is_stateful && declaration.parameters[at].kind == Kind::Symbol;
    words_.push_back(is_text ? std::bit_cast<Value>(c_string(symbols_, arguments[at])) : arguments[at]);
  }
  addresses_.clear();
  for (Value& word : words_) addresses_.push_back(&word);

  Value result = 0;
  const auto invoke = [&] { ffi_call(&binding.signature, binding.address, &result, addresses_.data()); };
  const auto list_arguments = [&](const FunctorCall::Sink& sink) {
    ArgumentList{types_, symbols_, records_, sink}.add(declaration.parameters, arguments);
  };
  call_guard == nullptr ? invoke() : call_guard({declaration.name, std::cref(list_arguments)}, std::cref(invoke));
  if (declaration.result.kind != Kind::Symbol) return result;
  if (!declaration.is_stateful) {
    const auto* const text = std::bit_cast<const char*>(result);
    return symbols_.intern(text == nullptr ? "" : text);
  }
  if (symbols_.contains(result)) return result;
  throw InputError(fmt::format("the functor {} returned {}, which is no symbol's number", declaration.name, result));
}

}  // namespace warplog::runtime
