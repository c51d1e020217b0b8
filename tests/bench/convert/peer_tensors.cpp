// The libraries for tensors: oneDNN, libxsmm in its versions 1 and 2, and XNNPACK.
#include "peers.h"

extern "C" {
#include "convert/onednn.h"
}

#include <libxsmm.h>
#include <xnnpack.h>

#include <memory>

std::string onednn_start() {
  char version[32];
  onednn_version(version, sizeof version);
  return std::string("oneDNN ") + version;
}

void onednn_reorders(contest &c) {
  std::shared_ptr<onednn_reorder> reorder(onednn_make(&c.dst, &c.src), onednn_free);
  // Its fallback can take a thousand times as long as memcpy.
  if (reorder && onednn_is_jit(reorder.get()))
    c.enter("onednn", [reorder] { onednn_run(reorder.get()); });
}

std::string xsmm_start() {
  libxsmm_init();
  return "libxsmm " + std::to_string(LIBXSMM_VERSION_MAJOR) + "." +
         std::to_string(LIBXSMM_VERSION_MINOR);
}

#if LIBXSMM_VERSION_MAJOR >= 2

static libxsmm_datatype xsmm_type(shape_dtype dtype) {
  switch (dtype) {
  case SHAPE_F32: return LIBXSMM_DATATYPE_F32;
  case SHAPE_F16: return LIBXSMM_DATATYPE_F16;
  case SHAPE_BF16: return LIBXSMM_DATATYPE_BF16;
  case SHAPE_I16: return LIBXSMM_DATATYPE_I16;
  default: return LIBXSMM_DATATYPE_I8;
  }
}

// Enters a kernel that is generated for one matrix, and is run on each of a batch.
static void enter_generated(contest &c, libxsmm_meltw_unary_type type,
                            libxsmm_meltw_unary_shape shape, int batch) {
  libxsmm_meltwfunction_unary kernel = libxsmm_dispatch_meltw_unary(type, shape, 0);
  ptrdiff_t count = (ptrdiff_t)shape.m * shape.n;
  if (!kernel) return;
  c.enter("libxsmm", [=, &c] {
    libxsmm_meltw_unary_param buffers = {};
    for (int n = 0; n < batch; n++) {
      buffers.in.primary = c.from + n * count * shape_dtype_bytes(c.src.dtype);
      buffers.out.primary = c.to + n * count * shape_dtype_bytes(c.dst.dtype);
      kernel(&buffers);
    }
  });
}

void xsmm_casts(contest &c, int count) {
  libxsmm_datatype from = xsmm_type(c.src.dtype);
  libxsmm_datatype to = xsmm_type(c.dst.dtype);
  if (from == LIBXSMM_DATATYPE_I8 || to == LIBXSMM_DATATYPE_I8) return;
  enter_generated(
      c, LIBXSMM_MELTW_TYPE_UNARY_IDENTITY,
      libxsmm_create_meltw_unary_shape(count, 1, count, count, from, to, LIBXSMM_DATATYPE_F32), 1);
}

void xsmm_transposes(contest &c, matrices m) {
  if (!c.keeps_type() || m.item > 1) return;
  libxsmm_datatype type = xsmm_type(c.src.dtype);
  enter_generated(
      c, LIBXSMM_MELTW_TYPE_UNARY_TRANSFORM_NORM_TO_NORMT,
      libxsmm_create_meltw_unary_shape(m.columns, m.rows, m.columns, m.rows, type, type, type),
      m.batch);
}

#else

void xsmm_casts(contest &c, int count) {
  auto length = (unsigned)count;
  if (c.casts(SHAPE_F32, SHAPE_BF16))
    c.enter("libxsmm", [=, &c] {
      libxsmm_rne_convert_fp32_bf16((float *)c.src.data, (uint16_t *)c.dst.data, length);
    });
  if (c.casts(SHAPE_BF16, SHAPE_F32))
    c.enter("libxsmm", [=, &c] {
      libxsmm_convert_bf16_f32((uint16_t *)c.src.data, (float *)c.dst.data, length);
    });
}

void xsmm_transposes(contest &c, matrices m) {
  int item = m.item * shape_dtype_bytes(c.src.dtype);
  ptrdiff_t bytes = (ptrdiff_t)m.rows * m.columns * item;
  if (!c.keeps_type() || item > UINT8_MAX) return;
  c.enter("libxsmm", [=, &c] {
    for (int n = 0; n < m.batch; n++)
      libxsmm_otrans(c.to + n * bytes, c.from + n * bytes, (unsigned)item, m.columns, m.rows,
                     m.columns, m.rows);
  });
}

#endif

void xnnpack_casts(contest &c, int count) {
  auto length = (size_t)count;
  xnn_operator_t cast = nullptr;
  if (xnn_initialize(nullptr)) abort();
  if (c.casts(SHAPE_F32, SHAPE_F16)) {
    xnn_create_convert_nc_f32_f16(1, 1, 1, 0, &cast);
    xnn_setup_convert_nc_f32_f16(cast, length, (float *)c.src.data, c.to, nullptr);
  } else if (c.casts(SHAPE_F16, SHAPE_F32)) {
    xnn_create_convert_nc_f16_f32(1, 1, 1, 0, &cast);
    xnn_setup_convert_nc_f16_f32(cast, length, c.from, (float *)c.dst.data, nullptr);
  } else if (c.casts(SHAPE_F32, SHAPE_I8)) {
    xnn_create_convert_nc_f32_qs8(1, 1, 1, 1, 0, INT8_MIN, INT8_MAX, 0, &cast);
    xnn_setup_convert_nc_f32_qs8(cast, length, (float *)c.src.data, (int8_t *)c.to, nullptr);
  } else {
    return;
  }
  std::shared_ptr<xnn_operator> owned(cast, xnn_delete_operator);
  c.enter("xnnpack", [owned] { xnn_run_operator(owned.get(), nullptr); });
}
