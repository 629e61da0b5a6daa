#include <exception>
#include <iostream>
#include <variant>

#include "cli/arguments.hpp"
#include "cli/batch.hpp"

int main(int argc, char** argv) {
  using warplog::cli::ExitStatus;
  try {
    const auto parsed = warplog::cli::parse_arguments(argc, argv);
    if (const auto* answered = std::get_if<ExitStatus>(&parsed)) return static_cast<int>(*answered);
    return static_cast<int>(warplog::cli::run_batch(std::get<warplog::cli::Arguments>(parsed)));
  } catch (const std::exception& error) {
    std::cerr << "warplog: " << error.what() << '\n';
    return static_cast<int>(ExitStatus::Error);
  }
}
