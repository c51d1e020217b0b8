// The corners of DLPack that NumPy does not reach; numpy_test.py has the rest.
#include "support.h"

#include <dlpack/dlpack.h>
#include <shape/detail/traits.h>

// What DLPack 1.0 added, for systems whose header is older.
#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_MAJOR_VERSION 1
#define DLPACK_MINOR_VERSION 0
#define DLPACK_FLAG_BITMASK_READ_ONLY 1UL
#define kDLBool 6

struct DLManagedTensorVersioned {
  struct {
    uint32_t major, minor;
  } version;
  void *manager_ctx;
  void (*deleter)(struct DLManagedTensorVersioned *self);
  uint64_t flags;
  DLTensor dl_tensor;
};
#endif

#include <shape/dlpack.h>

static SHAPE_ALIGNAS(8) float memory[40];
static int64_t extents[] = {1, 3};

static DLTensor floats(void) {
  return (DLTensor){memory, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, extents, NULL, 0};
}

TEST(the_byte_offset_is_added_before_alignment_is_checked) {
  DLTensor source = floats();
  shape_tensor t = {0};
  source.data = (char *)memory + 1;
  assert_refused(t, shape_dlpack_import(&t, &source), SHAPE_MISALIGNED);
  source.byte_offset = 7;
  assert_ok(shape_dlpack_import(&t, &source));
  assert_ptr_equal(t.data, memory + 2);
  source.byte_offset = UINT64_MAX;
  assert_refused(t, shape_dlpack_import(&t, &source), SHAPE_OVERFLOW);
}

TEST(a_negative_stride_matters_only_if_it_is_used) {
  DLTensor source = floats();
  shape_tensor t = {0};
  source.strides = (int64_t[]){3, -1};
  assert_refused(t, shape_dlpack_import(&t, &source), SHAPE_UNSUPPORTED);
  source.strides = (int64_t[]){-3, 2};
  assert_ok(shape_dlpack_import(&t, &source));
  assert_values(t.layout.stride, 0, 2);
}

TEST(other_devices_and_types_are_refused) {
  shape_tensor t = {0};
  DLTensor device = floats(), lanes = floats(), bits = floats(), null = floats();
  device.device.device_type = kDLCUDA;
  lanes.dtype.lanes = 4;
  bits.dtype = (DLDataType){kDLInt, 4, 1};
  null.data = NULL;
  assert_refused(t, shape_dlpack_import(&t, &device), SHAPE_UNSUPPORTED);
  assert_refused(t, shape_dlpack_import(&t, &lanes), SHAPE_UNSUPPORTED);
  assert_refused(t, shape_dlpack_import(&t, &bits), SHAPE_UNSUPPORTED);
  assert_refused(t, shape_dlpack_import(&t, &null), SHAPE_BAD_ARGUMENT);
}

TEST(every_type_goes_there_and_back) {
  const uint8_t codes[] = {2, 4, 2, 2, 0, 0, 0, 0, 1, 1, 1, 1, 6};
  for (shape_dtype dtype = 0; (int)dtype < SHAPE_PLAIN_DTYPE_COUNT; dtype++) {
    shape_tensor t, back = {0};
    DLTensor described = {0};
    assert_ok(shape_tensor_init(&t, memory, sizeof memory, dtype, LIST(2, 3)));
    assert_ok(shape_dlpack_describe(&described, &t));
    assert_int_equal(described.dtype.code, codes[dtype]);
    assert_ok(shape_dlpack_import(&back, &described));
    assert_int_equal(back.dtype, dtype);
    assert_true(shape_layout_equal(&back.layout, &t.layout));
  }
}

TEST(blocks_are_refused) {
  shape_arrangement blocks = {.order = {0, 1}, .block_count = 1, .block = {{0, 8, 0}}};
  shape_tensor t = {memory, SHAPE_F32, false, {0}};
  DLTensor described = {0};
  assert_ok(shape_layout_arrange(&t.layout, LIST(7, 5), &blocks, NULL));
  assert_refused(described, shape_dlpack_describe(&described, &t), SHAPE_UNSUPPORTED);
}

static void count_release(void *releases) {
  ++*(int *)releases;
}

TEST(versioned_tensors_carry_read_only) {
  shape_tensor t, back = {0};
  struct DLManagedTensorVersioned *managed = NULL;
  int releases = 0;
  assert_ok(shape_tensor_init_const(&t, memory, sizeof memory, SHAPE_F32, LIST(2, 3)));
  assert_ok(shape_dlpack_export_versioned(&managed, &t, count_release, &releases));
  memset(&t, 0xff, sizeof t);
  assert_ok(shape_dlpack_import_versioned(&back, managed));
  assert_true(back.read_only);
  assert_values(back.layout.extent, 2, 3);
  if (!managed) return;
  managed->version.major++;
  assert_refused(back, shape_dlpack_import_versioned(&back, managed), SHAPE_UNSUPPORTED);
  managed->deleter(managed);
  assert_int_equal(releases, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_byte_offset_is_added_before_alignment_is_checked),
      cmocka_unit_test(a_negative_stride_matters_only_if_it_is_used),
      cmocka_unit_test(other_devices_and_types_are_refused),
      cmocka_unit_test(every_type_goes_there_and_back),
      cmocka_unit_test(blocks_are_refused),
      cmocka_unit_test(versioned_tensors_carry_read_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
