// The kernels on std::mdspan, with signed indices as in the other contenders.
#include "kernel.h"

#include <mdspan>
#include <span>

template <class T, size_t... Extents>
using tensor =
    std::mdspan<T, std::extents<ptrdiff_t, (RUN_TIME_EXTENTS ? std::dynamic_extent : Extents)...>>;

template <class Tensor> Tensor view(void *data, const operand &o) {
  return Tensor(static_cast<Tensor::data_handle_type>(data),
                std::span(o.extent).first<Tensor::rank()>());
}

template <class Tensor, class... Index> auto &at(const Tensor &t, Index... index) {
  return t[index...];
}

template <class Tensor> ptrdiff_t extent(const Tensor &t, size_t axis) {
  return t.extent(axis);
}

#include "peers.hpp"
