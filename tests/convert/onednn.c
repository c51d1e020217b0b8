// A plain layout is given to oneDNN by its strides, and a blocked one by the format tag whose name
// spells it: aBcd16b has the axes in order, and the second in blocks of 16.
#include "onednn.h"

#include "support/random.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct onednn_reorder {
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_primitive_t primitive;
  dnnl_memory_t dst, src;
};

static dnnl_data_type_t data_type(shape_dtype dtype) {
  switch (dtype) {
  case SHAPE_F16: return dnnl_f16;
  case SHAPE_BF16: return dnnl_bf16;
  case SHAPE_F32: return dnnl_f32;
  case SHAPE_I8: return dnnl_s8;
  case SHAPE_U8: return dnnl_u8;
  case SHAPE_I32: return dnnl_s32;
  default: return dnnl_data_type_undef;
  }
}

// Blocked layouts here keep their axes in order.
static dnnl_format_tag_t format_tag(const shape_layout *layout) {
  char name[128] = "";
  for (int axis = 0; axis < layout->rank; axis++) name[axis] = (char)('a' + axis);
  for (int i = 0; i < layout->block_count; i++) {
    int axis = layout->block[i].axis;
    size_t length = strlen(name);
    name[axis] = (char)('A' + axis);
    snprintf(name + length, sizeof name - length, "%d%c", (int)layout->block[i].size, 'a' + axis);
  }
  for (dnnl_format_tag_t tag = dnnl_a; tag < dnnl_format_tag_last; tag++)
    if (strcmp(dnnl_fmt_tag2str(tag), name) == 0) return tag;
  return dnnl_format_tag_undef;
}

static bool wrap(dnnl_memory_t *memory, dnnl_engine_t engine, const shape_tensor *tensor) {
  const shape_layout *layout = &tensor->layout;
  dnnl_data_type_t type = data_type(tensor->dtype);
  dnnl_memory_desc_t desc;
#if DNNL_VERSION_MAJOR >= 3
  if (layout->block_count ? dnnl_memory_desc_create_with_tag(&desc, layout->rank, layout->extent,
                                                             type, format_tag(layout))
                          : dnnl_memory_desc_create_with_strides(
                                &desc, layout->rank, layout->extent, type, layout->stride))
    return false;
  dnnl_status_t status = dnnl_memory_create(memory, desc, engine, tensor->data);
  dnnl_memory_desc_destroy(desc);
  return !status;
#else
  if (layout->block_count ? dnnl_memory_desc_init_by_tag(&desc, layout->rank, layout->extent, type,
                                                         format_tag(layout))
                          : dnnl_memory_desc_init_by_strides(&desc, layout->rank, layout->extent,
                                                             type, layout->stride))
    return false;
  return !dnnl_memory_create(memory, &desc, engine, tensor->data);
#endif
}

static bool make_primitive(onednn_reorder *r) {
#if DNNL_VERSION_MAJOR >= 3
  const_dnnl_memory_desc_t dst, src;
#else
  const dnnl_memory_desc_t *dst, *src;
#endif
  dnnl_primitive_desc_t desc;
  if (dnnl_memory_get_memory_desc(r->dst, &dst) || dnnl_memory_get_memory_desc(r->src, &src) ||
      dnnl_reorder_primitive_desc_create(&desc, src, r->engine, dst, r->engine, NULL))
    return false;
  dnnl_status_t status = dnnl_primitive_create(&r->primitive, desc);
  dnnl_primitive_desc_destroy(desc);
  return !status;
}

onednn_reorder *onednn_make(const shape_tensor *dst, const shape_tensor *src) {
  onednn_reorder *r = calloc(1, sizeof *r);
  if (!r || dnnl_engine_create(&r->engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&r->stream, r->engine, dnnl_stream_default_flags))
    abort();
  if (wrap(&r->dst, r->engine, dst) && wrap(&r->src, r->engine, src) && make_primitive(r)) return r;
  onednn_free(r);
  return NULL;
}

bool onednn_is_jit(const onednn_reorder *r) {
  const_dnnl_primitive_desc_t desc;
  const char *name;
  if (dnnl_primitive_get_primitive_desc(r->primitive, &desc) ||
      dnnl_primitive_desc_query(desc, dnnl_query_impl_info_str, 0, (void *)&name))
    abort();
  return strstr(name, "jit") != NULL;
}

void onednn_run(onednn_reorder *r) {
  const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, r->src}, {DNNL_ARG_TO, r->dst}};
  if (dnnl_primitive_execute(r->primitive, r->stream, 2, arguments) || dnnl_stream_wait(r->stream))
    abort();
}

void onednn_free(onednn_reorder *r) {
  if (!r) return;
  dnnl_primitive_destroy(r->primitive);
  dnnl_memory_destroy(r->dst);
  dnnl_memory_destroy(r->src);
  dnnl_stream_destroy(r->stream);
  dnnl_engine_destroy(r->engine);
  free(r);
}

void onednn_version(char *version, size_t size) {
  const dnnl_version_t *v = dnnl_version();
  snprintf(version, size, "%d.%d.%d", v->major, v->minor, v->patch);
}

void onednn_fill(void *data, shape_dtype dtype, size_t count, uint64_t *seed) {
  for (size_t i = 0; i < count; i++) {
    int value = random_between(seed, -20000, 20000);
    switch (dtype) {
    case SHAPE_F16: shape_store_f16((uint16_t *)data + i, (float)value / 64); break;
    case SHAPE_BF16: shape_store_bf16((uint16_t *)data + i, (float)value / 64); break;
    case SHAPE_F32: ((float *)data)[i] = (float)value / 64; break;
    case SHAPE_I32: ((int32_t *)data)[i] = value / 64; break;
    default: ((uint8_t *)data)[i] = (uint8_t)value; break;
    }
  }
}
