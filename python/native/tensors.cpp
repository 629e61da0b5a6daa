#include "python/native/tensors.hpp"

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "warplog/errors.hpp"

namespace warplog::python {
namespace {

struct KnownType {
  DataType type;
  nb::dlpack::dtype dlpack;
  const char* name;
};

constexpr std::array kKnownTypes{
    KnownType{DataType::Int8, nb::dtype<std::int8_t>(), "int8"},
    KnownType{DataType::Int16, nb::dtype<std::int16_t>(), "int16"},
    KnownType{DataType::Int32, nb::dtype<std::int32_t>(), "int32"},
    KnownType{DataType::Int64, nb::dtype<std::int64_t>(), "int64"},
    KnownType{DataType::UInt8, nb::dtype<std::uint8_t>(), "uint8"},
    KnownType{DataType::UInt16, nb::dtype<std::uint16_t>(), "uint16"},
    KnownType{DataType::UInt32, nb::dtype<std::uint32_t>(), "uint32"},
    KnownType{DataType::UInt64, nb::dtype<std::uint64_t>(), "uint64"},
    KnownType{DataType::Float32, nb::dtype<float>(), "float32"},
    KnownType{DataType::Float64, nb::dtype<double>(), "float64"},
};

const KnownType& describe(DataType type) { return *std::ranges::find(kKnownTypes, type, &KnownType::type); }

DataType type_of(const ForeignTensor& tensor) {
  if (tensor.dtype() == nb::dtype<bool>()) return DataType::UInt8;
  const auto* const known = std::ranges::find(kKnownTypes, tensor.dtype(), &KnownType::dlpack);
  if (known == kKnownTypes.end()) throw InputError("a tensor must hold integers, or floats of 32 or 64 bits");
  return known->type;
}

Location location_of(const ForeignTensor& tensor) {
  const int device = tensor.device_type();
  if (device == nb::device::cpu::value || device == nb::device::cuda_host::value) return Location::Host;
  if (device == nb::device::cuda::value || device == nb::device::cuda_managed::value) return Location::Device;
  throw InputError("a tensor must be on the host or on a CUDA device");
}

struct ExportedTensor {
  Owner<Tensor> tensor;
  bool is_column;
};

/// As DLPack numbers them: the kind, and which one.
std::pair<int, int> device_of(const ExportedTensor& exported) {
  const TensorView& view = exported.tensor->view;
  if (view.location == Location::Host) return {nb::device::cpu::value, 0};
  return {nb::device::cuda::value, view.gpu};
}

/// An object with DLPack's methods and, on the host, a buffer. It shares the tensor's memory.
template <class... Access>
nb::object array_of(const ExportedTensor& exported) {
  const TensorView& view = exported.tensor->view;
  const std::array shape{static_cast<std::size_t>(view.shape[0]), static_cast<std::size_t>(view.shape[1])};
  const auto [kind, number] = device_of(exported);
  return nb::cast(nb::ndarray<nb::array_api, Access...>(const_cast<void*>(view.data), exported.is_column ? 1 : 2,
                                                        shape.data(), nb::find(&exported), view.strides.data(),
                                                        describe(view.type).dlpack, kind, number),
                  nb::rv_policy::reference);
}

nb::object copy_of(const ExportedTensor& exported, bool to_host) {
  const Tensor& tensor = *exported.tensor;
  return export_tensor(without_gil([&] { return copy(tensor, to_host ? Location::Host : tensor.view.location); }),
                       exported.is_column);
}

/// DLPack asks this of a producer that has copied, and nanobind has no way to say it.
void mark_as_copy(const nb::capsule& capsule) {
  /// How DLManagedTensorVersioned begins.
  struct Header {
    std::array<std::uint32_t, 2> version;
    void* context;
    void (*deleter)(void*);
    std::uint64_t flags;
  };
  constexpr std::uint64_t kIsCopied = 2;
  if (std::string_view(capsule.name()) == "dltensor_versioned")
    static_cast<Header*>(capsule.data())->flags |= kIsCopied;
}

}  // namespace

TensorView view_of(const ForeignTensor& tensor) {
  if (tensor.ndim() != 1 && tensor.ndim() != 2) {
    throw InputError("a tensor must have 1 or 2 dimensions, not " + std::to_string(tensor.ndim()));
  }
  const bool is_column = tensor.ndim() == 1;
  return {.data = tensor.data(),
          .location = location_of(tensor),
          .type = type_of(tensor),
          .shape = {tensor.shape_ptr()[0], is_column ? 1 : tensor.shape_ptr()[1]},
          .strides = {tensor.stride(0), is_column ? 1 : tensor.stride(1)},
          .gpu = tensor.device_id()};
}

nb::object export_tensor(Tensor tensor, bool is_column) {
  return nb::cast(ExportedTensor{Owner(std::move(tensor)), is_column});
}

void bind_tensors(nb::module_& module) {
  nb::class_<ExportedTensor>(module, "Tensor")
      .def("device", device_of)
      .def("array", [](const ExportedTensor& exported,
                       bool is_writable) { return is_writable ? array_of<>(exported) : array_of<nb::ro>(exported); })
      .def("copy", copy_of);
  module.def("mark_as_copy", mark_as_copy);
}

const char* name_of(DataType type) { return describe(type).name; }

}  // namespace warplog::python
