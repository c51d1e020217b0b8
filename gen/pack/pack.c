// A model is written from its first byte to its last, one tensor at a time, so memory does not grow
// with it. An image's checksum is in its header: a file gets that afterwards, and for a pipe the
// model is made twice.
#include "pack/pack.h"

#include "pack/loss.h"
#include "pack/stream.h"
#include "support/language_limits.h"
#include "support/output.h"

#include <shape/detail/traits.h>

#include <errno.h>

enum { MOST_WARNINGS = 20 };

typedef struct {
  const type *model;
  const matches *found;
  const pack_target *target;
  output out;
  diagnostics report;
  bool is_second_pass; // which has nothing new to warn of
  int64_t lossy_tensors;
} packer;

static void warn_of_loss(packer *p, const match *m, const shape_tensor *source) {
  const type *t = m->tensor;
  int64_t lost = loss_count(source, t->dtype);
  if (!lost || p->lossy_tensors++ >= MOST_WARNINGS) return;
  pool memory = {0};
  diagnostics_warning(&p->report, m->declared->where,
                      "casting %s from %s to %s changes %lld of its %lld values",
                      weight_quote(&memory, m->item->key), shape_dtype_name(source->dtype),
                      shape_dtype_name(t->dtype), (long long)lost, (long long)t->count);
  pool_free(&memory);
}

static void stream_and_warn(packer *p, sink *to, const match *m, const shape_tensor *source) {
  const type *t = m->tensor;
  to->checks_finite = !p->is_second_pass && loss_is_only_overflow(source->dtype, t->dtype);
  to->has_non_finite = false;
  stream_tensor(to, source, t->dtype, &t->layout, STREAM_WINDOW_BYTES);
  bool may_have_lost = !to->checks_finite || to->has_non_finite;
  if (may_have_lost && !p->is_second_pass && !sink_has_failed(to)) warn_of_loss(p, m, source);
}

static bool has_same_extents(const shape_layout *a, const shape_layout *b) {
  return shape_stored_agree(a->extent, a->rank, b->extent, b->rank, false);
}

// Gives a row-major tensor other extents, of the same count.
static void reshape(shape_tensor *tensor, const shape_layout *like) {
  if (!has_same_extents(&tensor->layout, like))
    shape_layout_arrange(&tensor->layout, like->extent, like->rank, NULL, NULL);
}

// A weight that lies off its alignment is copied only if it must be read as elements.
static bool open_weight(weight_data *data, const match *m) {
  const type *t = m->tensor;
  if (!weight_data_open(data, m->file, m->item, false)) return false;
  shape_tensor source = data->tensor;
  if (data->is_row_major) reshape(&source, &t->layout);
  bool is_aligned = (uintptr_t)source.data % (uintptr_t)shape_dtype_align(source.dtype) == 0;
  if (is_aligned || stream_is_verbatim(&source, t->dtype, &t->layout)) return true;
  weight_data_close(data);
  return weight_data_open(data, m->file, m->item, true);
}

static bool put_weight(packer *p, sink *to, const match *m, const weight_data *data) {
  const type *t = m->tensor;
  shape_tensor source = data->tensor;
  shape_file copy = {0};
  bool needs_copy = !data->is_row_major && !has_same_extents(&source.layout, &t->layout);
  if (needs_copy && !stream_to_row_major(&source, &copy)) {
    diagnostics_error(&p->report, m->declared->where,
                      "reshaping %s, which is in Fortran order, needs a temporary copy: %s",
                      m->file->path, strerror(errno));
    return false;
  }
  reshape(&source, &t->layout);
  stream_and_warn(p, to, m, &source);
  shape_file_close(&copy);
  return true;
}

static bool put_tensor(packer *p, sink *to, const match *m) {
  weight_data data;
  if (!open_weight(&data, m)) {
    diagnostics_about(&p->report, SEVERITY_ERROR, m->file->path, "%s", m->file->error);
    return false;
  }
  bool ok = put_weight(p, to, m, &data);
  weight_data_close(&data);
  return ok;
}

// The model begins at the sink's byte `start`.
static bool put_model(packer *p, sink *to, int64_t start) {
  bool ok = true;
  sink_show_progress(to, to->stream ? "packing" : "summing", start + p->model->bytes);
  for (size_t i = 0; ok && i < p->found->count && !sink_has_failed(to); i++) {
    sink_pad(to, start + p->found->items[i].offset);
    ok = put_tensor(p, to, &p->found->items[i]);
  }
  if (ok) sink_pad(to, start + p->model->bytes);
  sink_hide_progress(to);
  return ok;
}

shape_image_type pack_image_type(const type *model) {
  return (shape_image_type){model->fingerprint, (uint64_t)model->bytes, (uint32_t)model->align};
}

static bool write_image(packer *p) {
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

  p->is_second_pass = true;
  sink second = {.stream = p->out.stream};
  shape_image_header(header, &image, shape_checksum_value(&sum));
  sink_put(&second, header, sizeof header, 1);
  return can_seek || put_model(p, &second, shape_image_start(&image));
}

static bool write_source(packer *p) {
  pool memory = {0};
  text opening = {0}, closing = {0};
  packed_row row = {0};
  emit_packed_opening(&(emitter){.out = &opening, .memory = &memory}, p->model, p->target->section);
  fputs(text_finish(&opening, &memory), p->out.stream);
  bool ok = put_model(p, &(sink){.stream = p->out.stream, .row = &row}, 0);
  emit_packed_closing(&(emitter){.out = &closing, .memory = &memory}, p->model, &row);
  if (ok) fputs(closing.bytes, p->out.stream);
  text_free(&closing);
  pool_free(&memory);
  return ok;
}

// A slip in an offset or a stride should not fill the disk before it fails.
static const char *size_problem(const packer *p) {
  SHAPE_STATIC_ASSERT(LIMIT_OUTPUT_BYTES == 512 << 20, "the message states the limit");
  if (p->target->form == PACK_SOURCE && p->model->bytes > LIMIT_OUTPUT_BYTES)
    return "the limit of 512 MiB for C source; write an image";
  uint64_t disk_bytes = output_disk_bytes(&p->out);
  if (disk_bytes && (uint64_t)p->model->bytes > disk_bytes)
    return "the size of the output's file system";
  return NULL;
}

static bool write_form(packer *p) {
  const char *problem = size_problem(p);
  if (problem) {
    diagnostics_error(&p->report, p->model->id.where, "'%s' has %lld bytes, more than %s",
                      p->model->id.name, (long long)p->model->bytes, problem);
    return false;
  }
  if (p->target->form == PACK_IMAGE) return write_image(p);
  if (p->target->form == PACK_SOURCE) return write_source(p);
  return put_model(p, &(sink){.stream = p->out.stream}, 0);
}

bool pack_write(const type *model, const matches *found, const pack_target *target) {
  packer p = {.model = model, .found = found, .target = target};
  p.report = diagnostics_for_terminal();
  if (!output_open(&p.out, target->path)) return false;
  if (!write_form(&p)) {
    output_discard(&p.out);
    return false;
  }
  if (!output_commit(&p.out)) return false;
  if (p.lossy_tensors > MOST_WARNINGS)
    diagnostics_warning(&p.report, (location){0}, "casts change values in %lld more tensors",
                        (long long)(p.lossy_tensors - MOST_WARNINGS));
  return true;
}
