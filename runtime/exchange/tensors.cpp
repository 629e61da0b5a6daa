#include "runtime/exchange/tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "frontend/wording.hpp"
#include "planner/domain.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/exchange/public_errors.hpp"
#include "runtime/io/dictionary.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using relational::Domain;
using relational::ImportColumn;
using relational::kAbsent;

relational::NumberFormat format_of(DataType type) {
  constexpr std::array<relational::NumberFormat, 10> kFormats{{{Domain::Signed, 1},
                                                               {Domain::Signed, 2},
                                                               {Domain::Signed, 4},
                                                               {Domain::Signed, 8},
                                                               {Domain::Unsigned, 1},
                                                               {Domain::Unsigned, 2},
                                                               {Domain::Unsigned, 4},
                                                               {Domain::Unsigned, 8},
                                                               {Domain::Float, 4},
                                                               {Domain::Float, 8}}};
  return kFormats.at(static_cast<std::size_t>(type));
}

/// A job for each column, which lacks only its destination.
std::vector<ImportColumn> plan_import(std::span<const TensorView> tensors, const frontend::Relation& relation) {
  const auto refuse = [&](const std::string& cause) { throw InputError(relation.name + ": " + cause); };
  u64 width = 0;
  for (const TensorView& tensor : tensors) {
    if (tensor.shape[0] < 0 || tensor.shape[1] < 0) refuse("a tensor's shape is negative");
    if (tensor.shape[0] != tensors.front().shape[0]) refuse("the tensors differ in length");
    if (tensor.location != tensors.front().location) refuse("some tensors are on the host, and some on the device");
    width += static_cast<u64>(tensor.shape[1]);
  }
  if (width != relation.columns.size())
    refuse(fmt::format("expected {}, found {}", frontend::counted(relation.columns.size(), "column"), width));

  std::vector<ImportColumn> jobs;
  for (const TensorView& tensor : tensors) {
    const relational::NumberFormat format = format_of(tensor.type);
    for (std::int64_t part = 0; part < tensor.shape[1]; ++part) {
      const frontend::Column& column = relation.columns[jobs.size()];
      const std::string name = fmt::format("column {} ({})", jobs.size() + 1, column.name);
      if (!is_numeric(column)) refuse(name + " is not numeric, so a tensor cannot fill it");
      if (format.domain == Domain::Float && column.kind != frontend::Kind::Float && tensor.shape[0] > 0)
        refuse(name + ": expected integers, found floats");
      jobs.push_back({.from = static_cast<const std::byte*>(tensor.data) + part * tensor.strides[1] * format.bytes,
                      .stride = tensor.strides[0],
                      .format = format,
                      .column = static_cast<u32>(jobs.size()),
                      .domain = planner::domain_of(column.kind)});
    }
  }
  return jobs;
}

[[noreturn]] void refuse_number(const frontend::Relation& relation, u64 row, u32 column) {
  throw InputError(fmt::format("{}: row {}: column {} ({}): the number does not fit its type", relation.name, row + 1,
                               column + 1, relation.columns[column].name));
}

void import_from_host(std::span<const ImportColumn> jobs, u64 rows, const frontend::Relation& relation,
                      FactList& list) {
  constexpr u64 kRowsPerChunk = 1 << 16;
  std::vector<frontend::Value> values;
  for (u64 first = 0; first < rows; first += kRowsPerChunk) {
    const u64 count = std::min(kRowsPerChunk, rows - first);
    values.resize(count * jobs.size());
    for (const ImportColumn& job : jobs)
      for (u64 row = 0; row < count; ++row)
        if (!job.format.read(job.from, static_cast<std::int64_t>(first + row) * job.stride, job.domain,
                             values[row * jobs.size() + job.column]))
          refuse_number(relation, first + row, job.column);
    list.append(values, count);
  }
}

}  // namespace

std::optional<DataType> data_type_of(std::span<const Column> columns) {
  constexpr std::array kTypes{DataType::Int64, DataType::UInt64, DataType::Float64};
  const Type type = columns.empty() ? Type::Number : columns.front().type;
  if (type >= Type::Symbol || std::ranges::any_of(columns, [&](const Column& column) { return column.type != type; }))
    return std::nullopt;
  return kTypes.at(static_cast<std::size_t>(type));
}

DataType require_data_type(std::span<const Column> columns) {
  if (const std::optional<DataType> type = data_type_of(columns)) return *type;
  throw UsageError("a tensor holds numbers of one type; take the numeric columns one at a time, or the rows");
}

TensorView view_of(const void* data, Location location, DataType type, u64 rows, u64 columns) {
  const auto width = static_cast<std::int64_t>(columns);
  return {data, location, type, {static_cast<std::int64_t>(rows), width}, {width, 1}};
}

void append_tensors(std::span<const TensorView> tensors, const frontend::Relation& relation, Backend& backend, int gpu,
                    FactList& list) {
  std::vector<ImportColumn> jobs = plan_import(tensors, relation);
  const u64 rows = tensors.empty() ? 0 : static_cast<u64>(tensors.front().shape[0]);
  if (rows == 0) return;
  if (tensors.front().location == Location::Host) return import_from_host(jobs, rows, relation, list);
  if (backend.stream() == nullptr)
    throw InputError(relation.name + ": the tensor is on a GPU, and the database is on the CPU");

  for (const TensorView& tensor : tensors) {
    if (tensor.gpu != gpu)
      throw InputError(
          fmt::format("{}: the tensor is on GPU {}, and the database is on GPU {}", relation.name, tensor.gpu, gpu));
    backend.follow(tensor.stream);
  }
  const auto misfits = Vector<u64>::from_host(backend, std::vector(jobs.size(), kAbsent));
  const relational::TensorView<frontend::Value> blank = list.append_blank(rows);
  for (ImportColumn& job : jobs) {
    job.to = blank;
    job.first_misfit = misfits.data() + job.column;
    backend.run(job);
  }
  const std::vector<u64> first = misfits.to_host();
  if (const auto misfit = std::ranges::min_element(first); misfit != first.end() && *misfit != kAbsent)
    refuse_number(relation, *misfit, static_cast<u32>(misfit - first.begin()));
}

}  // namespace warplog::runtime

namespace warplog {
namespace {

void copy_on_host(const TensorView& from, std::int64_t size, std::byte* to) {
  for (std::int64_t row = 0; row < from.shape[0]; ++row)
    for (std::int64_t column = 0; column < from.shape[1]; ++column)
      to = std::copy_n(
          static_cast<const std::byte*>(from.data) + (row * from.strides[0] + column * from.strides[1]) * size, size,
          to);
}

}  // namespace

Tensor copy(const Tensor& tensor, Location to) try {
  const TensorView& from = tensor.view;
  const bool has_gaps =
      (from.shape[0] > 1 && from.strides[0] != from.shape[1]) || (from.shape[1] > 1 && from.strides[1] != 1);
  if (from.location == Location::Host && to == Location::Device) throw UsageError("a tensor cannot be copied to a GPU");
  if (from.location == Location::Device && has_gaps) throw UsageError("a tensor with gaps cannot be copied on a GPU");

  const std::int64_t size = runtime::format_of(from.type).bytes;
  const auto bytes = static_cast<std::uint64_t>(from.shape[0] * from.shape[1] * size);
  const auto gpu = from.location == Location::Device ? runtime::open_gpu(from.gpu) : nullptr;
  const std::shared_ptr<void> memory =
      to == Location::Device ? gpu->allocate_detached(bytes)
                             : std::make_shared_for_overwrite<std::int64_t[]>(bytes / sizeof(std::int64_t) + 1);
  if (gpu) {
    gpu->follow(from.stream);
    to == Location::Device ? gpu->copy(memory.get(), from.data, bytes) : gpu->download(memory.get(), from.data, bytes);
    gpu->finish();
  } else {
    copy_on_host(from, size, static_cast<std::byte*>(memory.get()));
  }
  return {{memory.get(), to, from.type, from.shape, {from.shape[1], 1}, nullptr, to == Location::Device ? from.gpu : 0},
          memory};
} catch (...) {
  runtime::rethrow_as_public();
}

}  // namespace warplog
