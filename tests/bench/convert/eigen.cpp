// Eigen's shuffle, with a cast in the same expression.
#include "bench.h"

#include <limits>
#include <type_traits>
#include <unsupported/Eigen/CXX11/Tensor>

template <class To, class From, int Rank>
static void shuffle(void *dst, const void *src, Eigen::array<Eigen::Index, size_t{Rank}> extents,
                    Eigen::array<Eigen::Index, size_t{Rank}> order) {
  auto shuffled = extents;
  for (size_t i = 0; i < extents.size(); i++) shuffled[i] = extents[static_cast<size_t>(order[i])];
  Eigen::TensorMap<Eigen::Tensor<const From, Rank, Eigen::RowMajor>> in(
      static_cast<const From *>(src), extents);
  Eigen::TensorMap<Eigen::Tensor<To, Rank, Eigen::RowMajor>> out(static_cast<To *>(dst), shuffled);
  if constexpr (std::is_same_v<To, From>)
    out = in.shuffle(order);
  else if constexpr (std::is_integral_v<To>)
    out = in.shuffle(order)
              .clip(std::numeric_limits<To>::min(), std::numeric_limits<To>::max())
              .rint()
              .template cast<To>();
  else if constexpr (std::is_same_v<To, float>)
    out = in.template cast<float>().shuffle(order);
  else
    out = in.shuffle(order).template cast<float>().template cast<To>();
}

#include "cases_eigen.inc"
