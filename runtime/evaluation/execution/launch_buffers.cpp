#include "runtime/evaluation/execution/launch_buffers.hpp"

#include <algorithm>

namespace warplog::runtime {
namespace {

constexpr u64 kMostSnapshotBytes = u64{24} << 20;

template <class T>
void reserve(Vector<T>& vector, u64 used, u64 room) {
  if (used + room > vector.rows()) vector.grow(used + room, vector.rows());
}

}  // namespace

LaunchBuffers::LaunchBuffers(Backend& backend) : backend_(backend), frames_(Vector<Value>::uninitialised(backend, 0)) {
  for (Backlog& backlog : backlogs_)
    backlog = {Vector<relational::Task>::uninitialised(backend, 0), Vector<Value>::uninitialised(backend, 0)};
}

void LaunchBuffers::attach(relational::Loop& loop, relational::Control& control, BufferList& buffers) {
  const relational::LaunchShape shape = backend_.launch_shape(loop.frame, loop.variant);
  loop.workers = shape.workers;
  const u64 frame_values = shape.needs_frames ? u64{shape.workers} * loop.frame.size() : 0;
  if (frame_values > frames_.rows()) frames_.grow(frame_values, 0);
  loop.frames = shape.needs_frames ? frames_.data() : nullptr;
  if (long_moves_.rows() == 0)
    long_moves_ = Vector<relational::LongMove>::uninitialised(backend_, relational::kMostLongMoves);
  loop.long_moves = long_moves_.data();
  buffers.insert(buffers.end(), {frames_.data(), long_moves_.data()});

  const u32 width = std::max(loop.frame.slots, 1U) * loop.frame.lanes;
  for (u32 number = 0; number < 2; ++number) {
    auto& [tasks, snapshots] = backlogs_[number];
    // A pause fills the backlog in the middle of a pass, and the workers will need to share again at its end.
    const bool filling = control.phase_begun && number == control.pass.number % 2;
    if (filling) control.shared_snapshots = std::min(control.shared_snapshots, loop.backlogs[number].snapshots.rows());
    const u64 used_tasks = filling ? control.shared_tasks : 0;
    const u64 used_values = filling ? control.shared_snapshots * width : 0;
    const u64 task_room = relational::kTasksPerWorker * loop.workers;
    const u64 value_room = std::clamp<u64>(kMostSnapshotBytes / (width * sizeof(Value)), 1, loop.workers) * width;
    reserve(tasks, used_tasks, task_room);
    reserve(snapshots, used_values, value_room);
    loop.backlogs[number] = {tasks.view(), {snapshots.data(), snapshots.rows() / width, width}};
    buffers.insert(buffers.end(), {tasks.data(), snapshots.data()});
  }
}

}  // namespace warplog::runtime
