#include "tests/system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

fs::path own_directory() { return fs::canonical("/proc/self/exe").parent_path(); }

Words warplog_command(const fs::path& directory, const Words& arguments, const Words& environment) {
  Words words{"env", "--chdir", directory};
  words.insert(words.end(), environment.begin(), environment.end());
  words.push_back(own_directory() / "warplog");
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

/// In a session of its own, so that a terminal among its standard streams controls it.
pid_t spawn(Words words, const std::array<fs::path, 3>& streams) {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_addopen(&actions, stream, streams.at(stream).c_str(), O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.front(), &actions, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "posix_spawnp");
  return child;
}

int exit_status_of(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category(), "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Finished run(const Words& words) {
  const ScratchDirectory streams;
  const fs::path out = streams.path() / "out";
  const fs::path err = streams.path() / "err";
  const int status = exit_status_of(spawn(words, {"/dev/null", out, err}));
  return {status, read_file(out), read_file(err)};
}

}  // namespace

Finished run_warplog(const fs::path& directory, const Words& arguments, const Words& environment) {
  return run(warplog_command(directory, arguments, environment));
}

Finished run_script(const fs::path& directory, const std::string& script) {
  return run(
      {"env", "--chdir", directory, "bash", "-o", "pipefail", "-c", "PATH=$0:$PATH\n" + script, own_directory()});
}

Terminal::Terminal(const fs::path& directory, const Words& arguments, const Words& environment)
    : master_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  const winsize size{.ws_row = 24, .ws_col = 80};
  if (master_ < 0 || grantpt(master_) != 0 || unlockpt(master_) != 0 || ioctl(master_, TIOCSWINSZ, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "a pseudo-terminal");
  const fs::path slave = ptsname(master_);
  child_ = spawn(warplog_command(directory, arguments, environment), {slave, slave, slave});
}

Terminal::~Terminal() {
  if (child_ != 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
  close(master_);
}

void Terminal::type(std::string_view keys) const {
  if (write(master_, keys.data(), keys.size()) < 0) throw std::system_error(errno, std::generic_category(), "typing");
}

bool Terminal::read_more() {
  constexpr int kPatienceMilliseconds = 30'000;
  constexpr std::size_t kMostShown = 1 << 20;
  pollfd waiting{.fd = master_, .events = POLLIN};
  if (shown_.size() > kMostShown || poll(&waiting, 1, kPatienceMilliseconds) <= 0)
    throw std::runtime_error("the terminal is stuck at: " + shown_);
  std::array<char, 4096> bytes{};
  const ssize_t count = read(master_, bytes.data(), bytes.size());
  if (count > 0) shown_.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::string Terminal::wait_for(std::string_view text) {
  while (shown_.find(text) == std::string::npos)
    if (!read_more()) throw std::runtime_error("the terminal closed after: " + shown_);
  const std::size_t end = shown_.find(text) + text.size();
  return std::exchange(shown_, shown_.substr(end)).substr(0, end);
}

int Terminal::wait_for_exit() {
  while (read_more()) continue;
  return exit_status_of(std::exchange(child_, 0));
}

}  // namespace warplog::test
