// Tensors between DLPack and the library. All of this needs the GIL.
#pragma once

#include <nanobind/ndarray.h>

#include "python/native/bindings.hpp"
#include "warplog/tensor.hpp"

namespace warplog::python {

using ForeignTensor = nb::ndarray<nb::ro>;

/// On a device, the tensor must be ready for the legacy default stream. Throws InputError.
[[nodiscard]] TensorView view_of(const ForeignTensor& tensor);

/// A `_native.Tensor`, which shares the tensor's memory. A column has one dimension.
[[nodiscard]] nb::object export_tensor(Tensor tensor, bool is_column);

/// As NumPy calls it.
[[nodiscard]] const char* name_of(DataType type);

}  // namespace warplog::python
