// The kernels on Eigen's TensorMap, row-major and of fixed size.
#include "kernel.h"

#include <type_traits>
#include <unsupported/Eigen/CXX11/Tensor>

template <class T, ptrdiff_t... Extents>
using storage =
    Eigen::TensorFixedSize<std::remove_const_t<T>, Eigen::Sizes<Extents...>, Eigen::RowMajor>;

template <class T, ptrdiff_t... Extents>
using tensor = Eigen::TensorMap<
    std::conditional_t<std::is_const_v<T>, const storage<T, Extents...>, storage<T, Extents...>>>;

template <class Tensor> Tensor view(void *data, const operand &) {
  return Tensor(static_cast<typename Tensor::Scalar *>(data), typename Tensor::Dimensions());
}

template <class Tensor, class... Index> EIGEN_ALWAYS_INLINE auto &at(Tensor &t, Index... index) {
  return t(index...);
}

template <class Tensor> EIGEN_ALWAYS_INLINE ptrdiff_t extent(const Tensor &t, ptrdiff_t axis) {
  return t.dimension(axis);
}

#include "peers.hpp"
