// The lines of a preprocessed program as the user wrote them.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/diagnostic.hpp"

namespace warplog::frontend {

class OriginalLines {
 public:
  /// Any other file is read when it is first needed.
  void add(const std::string& file, std::string text);

  /// Makes a diagnostic about a preprocessed line show the line as it was written, if that can be found.
  void restore(Diagnostic& diagnostic);

 private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;  ///< Split when first needed.
  };

  [[nodiscard]] const std::vector<std::string_view>& lines_of(const std::string& file);

  std::mutex mutex_;  ///< Drafts share their texts, and may be on different threads.
  std::map<std::string, File> files_;
};

}  // namespace warplog::frontend
