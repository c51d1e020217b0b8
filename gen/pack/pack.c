// A model is written from its first byte to its last, one tensor at a time, so memory does not grow
// with it. An image's checksum is in its header: a file gets that afterwards, and for a pipe the
// model is made twice.
#include "pack/pack.h"

#include "pack/stream.h"
#include "support/language_limits.h"
#include "support/output.h"

typedef struct {
  const type *model;
  const matches *found;
  output out;
} packer;

static bool open_data(weight_data *data, const match *m, bool aligned) {
  if (weight_data_open(data, m->file, m->item, aligned)) return true;
  diagnostics report = diagnostics_for_terminal();
  diagnostics_about(&report, SEVERITY_ERROR, m->file->path, "%s", m->file->error);
  return false;
}

static bool put_tensor(sink *to, const match *m) {
  const type *t = m->tensor;
  weight_data data;
  if (!open_data(&data, m, false)) return false;
  if (!stream_is_verbatim(&data.tensor, t->dtype, &t->layout) &&
      (uintptr_t)data.tensor.data % (uintptr_t)shape_dtype_bytes(data.tensor.dtype) != 0) {
    weight_data_close(&data);
    if (!open_data(&data, m, true)) return false;
  }
  stream_tensor(to, &data.tensor, t->dtype, &t->layout, STREAM_WINDOW_BYTES);
  weight_data_close(&data);
  return true;
}

// The model begins at the sink's byte `start`.
static bool put_model(const packer *p, sink *to, int64_t start) {
  bool ok = true;
  sink_show_progress(to, to->stream ? "packing" : "summing", start + p->model->bytes);
  for (size_t i = 0; ok && i < p->found->count && !sink_has_failed(to); i++) {
    sink_pad(to, start + p->found->items[i].offset);
    ok = put_tensor(to, &p->found->items[i]);
  }
  if (ok) sink_pad(to, start + p->model->bytes);
  sink_hide_progress(to);
  return ok;
}

shape_image_type pack_image_type(const type *model) {
  return (shape_image_type){model->fingerprint, (uint64_t)model->bytes, (uint32_t)model->align};
}

static bool write_image(const packer *p) {
  const shape_image_type image = pack_image_type(p->model);
  bool can_seek = p->out.target != NULL;
  unsigned char header[SHAPE_IMAGE_HEADER_BYTES];
  shape_checksum sum;
  shape_checksum_start(&sum);
  sink first = {.sum = &sum, .stream = can_seek ? p->out.stream : NULL};
  shape_image_header(header, &image, 0);
  sink_put(&first, header, sizeof header, 1);
  if (!put_model(p, &first, shape_image_start(&image))) return false;
  // The seek fails only if the flush before it does, and output_commit reports that.
  if (sink_has_failed(&first) || (can_seek && fseek(p->out.stream, 0, SEEK_SET) != 0)) return true;

  sink second = {.stream = p->out.stream};
  shape_image_header(header, &image, shape_checksum_value(&sum));
  sink_put(&second, header, sizeof header, 1);
  return can_seek || put_model(p, &second, shape_image_start(&image));
}

static bool write_source(const packer *p) {
  pool memory = {0};
  text opening = {0}, closing = {0};
  packed_row row = {0};
  emit_packed_opening(&(emitter){.out = &opening, .memory = &memory}, p->model);
  fputs(text_finish(&opening, &memory), p->out.stream);
  bool ok = put_model(p, &(sink){.stream = p->out.stream, .row = &row}, 0);
  emit_packed_closing(&(emitter){.out = &closing, .memory = &memory}, p->model, &row);
  if (ok) fputs(closing.bytes, p->out.stream);
  text_free(&closing);
  pool_free(&memory);
  return ok;
}

// A slip in an offset or a stride should not fill the disk before it fails.
static const char *size_problem(const packer *p, pack_form form) {
  SHAPE_STATIC_ASSERT(LIMIT_OUTPUT_BYTES == 512 << 20, "the message states the limit");
  if (form == PACK_SOURCE && p->model->bytes > LIMIT_OUTPUT_BYTES)
    return "the limit of 512 MiB for C source; write an image";
  uint64_t disk_bytes = output_disk_bytes(&p->out);
  if (disk_bytes > 0 && (uint64_t)p->model->bytes > disk_bytes)
    return "the size of the output's file system";
  return NULL;
}

static bool write_form(const packer *p, pack_form form) {
  const char *problem = size_problem(p, form);
  if (problem) {
    diagnostics report = diagnostics_for_terminal();
    diagnostics_error(&report, p->model->id.where, "'%s' has %lld bytes, more than %s",
                      p->model->id.name, (long long)p->model->bytes, problem);
    return false;
  }
  return form == PACK_IMAGE    ? write_image(p)
         : form == PACK_SOURCE ? write_source(p)
                               : put_model(p, &(sink){.stream = p->out.stream}, 0);
}

bool pack_write(const type *model, const matches *found, pack_form form, const char *path) {
  packer p = {.model = model, .found = found};
  if (!output_open(&p.out, path)) return false;
  if (write_form(&p, form)) return output_commit(&p.out);
  output_discard(&p.out);
  return false;
}
