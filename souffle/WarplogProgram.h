// Generated code includes this, to load libwarplog.so and forward to it. It is not for users' code.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "souffle/SouffleInterface.h"
#include "souffle/WarplogEntry.h"
#include "souffle/profile/ProfileEvent.h"

namespace souffle::warplog_entry {

/// Gives the library, or null and the reason. One that is used is never closed.
inline const Library* try_library(const std::string& file, const std::string& version, std::string& reason) {
  void* const handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) {
    reason = dlerror();
    return nullptr;
  }
  const auto entry = reinterpret_cast<decltype(&warplog_library)>(dlsym(handle, "warplog_library"));
  if (entry == nullptr || entry()->version != version) {
    reason = file + " is of another version" + (entry == nullptr ? "" : ", " + std::string(entry()->version));
  } else if (entry()->standard_library != std::string(kStandardLibrary)) {
    reason = file + " was built for " + entry()->standard_library + ", and this program for " + kStandardLibrary;
  } else {
    return entry();
  }
  dlclose(handle);
  return nullptr;
}

inline const Library& load_library(const EmbeddedProgram& program) {
  const std::string generators = program.library;
  std::vector<std::string> files{generators, generators.substr(generators.rfind('/') + 1)};
  if (const char* const chosen = secure_getenv("WARPLOG_LIBRARY"); chosen != nullptr && *chosen != '\0')
    files = {chosen};
  std::string message = std::string("cannot load the library of warplog ") + program.version + ":\n";
  for (const std::string& file : files) {
    std::string reason;
    if (const Library* const library = try_library(file, program.version, reason)) return *library;
    message += "  " + reason + '\n';
  }
  throw std::runtime_error(message + "name its file in WARPLOG_LIBRARY, or generate this program again");
}

inline int run_main(const EmbeddedProgram& program, int argc, char** argv) {
  try {
    return load_library(program).main(program, argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "warplog: error: " << error.what() << '\n';
    return 1;
  }
}

class Program : public SouffleProgram {
 public:
  explicit Program(const EmbeddedProgram& program)
      : inner_(load_library(program).open(program, ProfileEventSingleton::instance().getOutputFile())) {
    SouffleProgram::operator=(*inner_);  // For its relations.
  }

  void run() override { inner_->run(); }
  void runAll(std::string factDirectory = "", std::string outputDirectory = "", bool withIO = true,
              bool prune = true) override {
    inner_->runAll(std::move(factDirectory), std::move(outputDirectory), withIO, prune);
  }
  void loadAll(std::string factDirectory = "") override { inner_->loadAll(std::move(factDirectory)); }
  void printAll(std::string outputDirectory = "") override { inner_->printAll(std::move(outputDirectory)); }
  void dumpInputs() override { inner_->dumpInputs(); }
  void dumpOutputs() override { inner_->dumpOutputs(); }
  void setNumThreads(std::size_t threads) override { inner_->setNumThreads(numThreads = threads); }
  SymbolTable& getSymbolTable() override { return inner_->getSymbolTable(); }
  RecordTable& getRecordTable() override { return inner_->getRecordTable(); }

 private:
  Own<SouffleProgram> inner_;
};

template <class Generated>
class Factory : public ProgramFactory {
 public:
  explicit Factory(const char* program) : ProgramFactory(program) {}
  SouffleProgram* newInstance() override { return new Generated; }
};

}  // namespace souffle::warplog_entry
