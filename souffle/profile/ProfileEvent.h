#pragma once

#include <string>

namespace souffle {

/// Says where generated programs write their profiles. Each run writes its own as it ends, so nothing is left to do
/// for the calls that stop, dump and clear one.
class ProfileEventSingleton {
 public:
  static ProfileEventSingleton& instance() {
    static ProfileEventSingleton only;
    return only;
  }

  void setOutputFile(std::string file) { file_ = std::move(file); }
  const std::string& getOutputFile() const { return file_; }

  void startTimer() {}
  void stopTimer() {}
  void dump() {}
  void setDBFromFile(const std::string& /*file*/) {}

 private:
  std::string file_;
};

}  // namespace souffle
