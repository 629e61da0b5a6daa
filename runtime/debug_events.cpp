#include "runtime/debug_events.hpp"

#include <utility>
#include <vector>

#include "runtime/exchange/rows.hpp"
#include "runtime/exchange/tensors.hpp"
#include "runtime/exchange/values.hpp"
#include "runtime/stored_view.hpp"

namespace warplog::runtime {
namespace {

bool send(DebugListener& listener, const frontend::Relation& declared, std::uint64_t round,
          relational::TensorView<const frontend::Value> rows, const Dictionary& dictionary, Backend& backend, int gpu) {
  const DataType type = data_type_of(describe(declared.columns, dictionary)).value_or(DataType::Int64);
  DebugEvent event{declared.name, round, view_of_stored(backend, gpu, rows.data(), type, rows.rows(), rows.columns()),
                   [&] {
                     std::vector<frontend::Value> values(rows.rows() * rows.columns());
                     backend.download(values.data(), rows.data(), rows.bytes());
                     return make_rows({std::move(values), rows.rows(), rows.rows()}, declared.columns, dictionary);
                   }};
  event.snapshot = [&] {
    const std::shared_ptr<void> memory = backend.allocate_detached(rows.bytes());
    if (rows.bytes() > 0) backend.copy(memory.get(), rows.data(), rows.bytes());
    backend.finish();
    return warplog::Tensor{view_of_stored(backend, gpu, memory.get(), type, rows.rows(), rows.columns()), memory};
  };
  event.tensor.stream = backend.stream();
  return listener.on_rows(event);
}

}  // namespace

void DebugEvents::attach(EvaluationOptions& run, const frontend::Program& program, const Dictionary& dictionary,
                         int gpu) const {
  if (!listener) return;
  for (frontend::RelationId id = 0; id < program.relations.size(); ++id)
    if (watched.contains(program.relations[id].name)) run.watched.insert(id);
  run.watcher = [this, &program, &dictionary, gpu](frontend::RelationId id, std::uint64_t round, auto rows,
                                                   Backend& backend) {
    return send(*listener, program.relations[id], round, rows, dictionary, backend, gpu);
  };
}

}  // namespace warplog::runtime
