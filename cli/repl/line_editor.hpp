#pragma once

#include <histedit.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/repl/completion.hpp"
#include "cli/repl/line_source.hpp"

namespace warplog::cli {

/// Lines from a terminal, through libedit, with a history that lasts between sessions.
class LineEditor final : public LineSource {
 public:
  /// Is given the line up to the cursor.
  using Completer = std::function<Completion(std::string_view)>;

  LineEditor(Completer completer, bool has_colour);
  ~LineEditor() override;

  Event read(std::string& line, bool continues_entry) override;

 private:
  static LineEditor& owner(EditLine* editor);
  static char* prompt(EditLine* editor);
  static unsigned char on_tab(EditLine* editor, int key);
  static unsigned char on_interrupt(EditLine* editor, int key);

  void remember_entry();

  Completer completer_;
  bool has_colour_;
  std::string prompt_;
  bool is_cancelled_ = false;
  std::vector<std::string> entry_lines_;
  std::filesystem::path history_file_;  ///< Empty if there is no place for one.
  std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
};

}  // namespace warplog::cli
