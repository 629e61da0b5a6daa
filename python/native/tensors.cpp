#include "python/native/tensors.hpp"

#include <algorithm>
#include <array>
#include <string>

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
  const bool is_cuda = device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
  if (is_cuda && tensor.device_id() == 0) return Location::Device;
  throw InputError("a tensor must be on the host or on the first CUDA device");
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
          .strides = {tensor.stride(0), is_column ? 1 : tensor.stride(1)}};
}

nb::object export_tensor(const Tensor& tensor, bool is_column) {
  const TensorView& view = tensor.view;
  const nb::capsule owner(new Tensor(tensor),
                          [](void* held) noexcept { without_gil([held] { delete static_cast<Tensor*>(held); }); });
  const std::array shape{static_cast<std::size_t>(view.shape[0]), static_cast<std::size_t>(view.shape[1])};
  const int device = view.location == Location::Host ? nb::device::cpu::value : nb::device::cuda::value;
  return nb::cast(nb::ndarray<nb::array_api, nb::ro>(view.data, is_column ? 1 : 2, shape.data(), owner,
                                                     view.strides.data(), describe(view.type).dlpack, device),
                  nb::rv_policy::reference);
}

const char* name_of(DataType type) { return describe(type).name; }

}  // namespace warplog::python
