#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "cli/command.hpp"
#include "cli/repl/repl.hpp"
#include "standalone/executable.hpp"

int main(int argc, char** argv) {
  using warplog::cli::ExitStatus;
  try {
    std::optional<warplog::Database> database;
    const ExitStatus status =
        warplog::cli::run_command(argc, argv, warplog::standalone::find_own_image(), warplog::cli::run_repl, database);
    // The system frees memory faster than destructors do, and they would wait for a GPU that is still opening.
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
    std::quick_exit(static_cast<int>(status));
  } catch (const std::exception& error) {
    std::cerr << "warplog: " << error.what() << '\n';
    return static_cast<int>(ExitStatus::Error);
  }
}
