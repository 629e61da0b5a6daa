#pragma once

#include <array>

#include "runtime/evaluation/storage/upload_batch.hpp"

namespace warplog::runtime {

/// The working memory of launches on one back end, which is kept from one to the next. Only a launch that has paused in
/// the middle of a pass leaves anything in it.
class LaunchBuffers {
 public:
  explicit LaunchBuffers(Backend& backend);

  /// Gives the loop its workers, frames and backlogs.
  void attach(relational::Loop& loop, relational::Control& control, BufferList& buffers);

  UploadBatch state;

 private:
  struct Backlog {
    Vector<relational::Task> tasks;
    Vector<Value> snapshots;
  };

  Backend& backend_;
  Vector<Value> frames_;
  Vector<relational::LongMove> long_moves_;
  std::array<Backlog, 2> backlogs_;
};

}  // namespace warplog::runtime
