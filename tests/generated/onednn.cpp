// Blocked layouts put each element where oneDNN's reorder does, and are as large as its formats.
#include "onednn.shape.h"

#include <dnnl.hpp>
#include <numeric>
#include <vector>

extern "C" {
#include "support/unit.h"
}

namespace {

using format = dnnl::memory::format_tag;
using offset_function = ptrdiff_t (*)(ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t);

void compare(const dnnl::memory::dims &dims, format tag, size_t bytes, offset_function offset) {
  dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  std::vector<float> numbered(static_cast<size_t>(dims[0] * dims[1] * dims[2] * dims[3]));
  std::iota(numbered.begin(), numbered.end(), 1.0F);
  dnnl::memory plain({dims, dnnl::memory::data_type::f32, format::abcd}, engine, numbered.data());
  dnnl::memory blocked({dims, dnnl::memory::data_type::f32, tag}, engine);
  dnnl::reorder(plain, blocked).execute(stream, plain, blocked);
  stream.wait();

  assert_int_equal(blocked.get_desc().get_size(), bytes);
  const auto *elements = static_cast<const float *>(blocked.get_data_handle());
  auto next = numbered.begin();
  for (ptrdiff_t a = 0; a < dims[0]; a++)
    for (ptrdiff_t b = 0; b < dims[1]; b++)
      for (ptrdiff_t c = 0; c < dims[2]; c++)
        for (ptrdiff_t d = 0; d < dims[3]; d++)
          assert_true(elements[offset(a, b, c, d)] == *next++);
}

#define COMPARE(dims, name) compare(dims, format::name, sizeof(dnn_##name), dnn_##name##_offset)

void activations(void **) {
  const dnnl::memory::dims dims = {3, 19, 4, 5};
  COMPARE(dims, nhwc);
  COMPARE(dims, nChw8c);
  COMPARE(dims, nChw16c);
  COMPARE(dims, NChw16n16c);
}

void weights(void **) {
  const dnnl::memory::dims dims = {21, 35, 3, 2};
  COMPARE(dims, OIhw8i8o);
  COMPARE(dims, OIhw4i16o4i);
  COMPARE(dims, OIhw8o16i2o);
  COMPARE(dims, Ohwi16o);
  COMPARE(dims, IOhw16o16i);
}

} // namespace

int main() {
  const CMUnitTest tests[] = {cmocka_unit_test(activations), cmocka_unit_test(weights)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
