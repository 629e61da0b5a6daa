#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "frontend/source/capture.hpp"
#include "frontend/source/preprocessors.hpp"

namespace warplog::frontend {
namespace {

std::vector<std::string> split_words(const std::string& command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char byte : command) {
    if (quote == 0 && (byte == ' ' || byte == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 && (byte == '"' || byte == '\'')) {
      quote = byte;
    } else if (byte == quote) {
      quote = 0;
    } else {
      words.back() += byte;
    }
  }
  return words;
}

bool succeeds(std::vector<std::string> words, const Capture& output, const Capture& messages) {
  const std::vector<char*> argv = argument_vector(words);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words.front());

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), words.front());
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

Preprocessed run_command(const std::string& command, const std::vector<std::string>& arguments,
                         const std::string& name) {
  std::vector<std::string> words = split_words(command);
  words.insert(words.end(), arguments.begin(), arguments.end());
  const Capture output;
  const Capture messages;
  if (succeeds(std::move(words), output, messages)) return {.text = output.text()};

  Diagnostic failure{.position = {.file = name}, .message = fmt::format("the preprocessor '{}' failed", command)};
  std::string said = messages.text();
  if (said.ends_with('\n')) said.pop_back();
  if (!said.empty()) failure.notes.push_back("it said:\n" + said);
  return {.errors = {std::move(failure)}};
}

}  // namespace warplog::frontend
