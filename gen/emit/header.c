// The header: its opening, then each declaration in the order of the file.
#include "emit/emitter.h"

#include "emit/reflow.h"
#include "support/language_limits.h"

#include <string.h>

#include "header.inc"

bool emit_is_full(const emitter *e) {
  return e->out->length > LIMIT_OUTPUT_BYTES;
}

bool emit_finish(const emitter *e, const char **problem) {
  SHAPE_STATIC_ASSERT(LIMIT_OUTPUT_BYTES == 512 << 20, "the message states the limit");
  if (emit_is_full(e)) *problem = "the output would pass the limit of 512 MiB";
  return !emit_is_full(e);
}

static void write_type(emitter *e, const type *t) {
  if (t->kind == TYPE_TENSOR)
    emit_tensor(e, t, NULL);
  else if (t->kind == TYPE_ARENA)
    emit_arena(e, t);
  else
    emit_model(e, t);
}

static void write_declaration(emitter *e, const declaration *d, const declaration *previous) {
  switch (d->kind) {
  case DECLARATION_CONST:
    if (!previous || previous->kind != DECLARATION_CONST) PUT("\n");
    write_constant(e, d);
    break;
  case DECLARATION_TYPE: write_type(e, d->type); break;
  case DECLARATION_VIEW: emit_view(e, d); break;
  case DECLARATION_CONVERT: emit_convert(e, d); break;
  case DECLARATION_BROKEN: break;
  }
}

static bool declares(const program *file, declaration_kind kind, bool arena) {
  for (size_t i = 0; i < file->declarations.count; i++) {
    const declaration *d = file->declarations.items[i];
    if (d->kind == kind && (!arena || d->type->kind == TYPE_ARENA)) return true;
  }
  return false;
}

bool emit_header(text *out, const program *file, const char **problem) {
  pool scratch = {0};
  text piece = {0};
  emitter whole = {out, &scratch}, part = {&piece, &scratch};
  const char *slash = strrchr(file->path, '/');
  write_opening(&whole, file, emit_comment_text(&whole, slash ? slash + 1 : file->path));
  if (declares(file, DECLARATION_TYPE, true)) emit_arena_includes(&whole, file);
  if (declares(file, DECLARATION_CONVERT, false)) emit_convert_includes(&whole, file);

  const declaration *const *declarations = file->declarations.items;
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(&whole); i++) {
    piece.length = 0;
    write_declaration(&part, declarations[i], i ? declarations[i - 1] : NULL);
    if (emit_is_full(&part)) break;
    if (piece.length) reflow_add(out, piece.bytes);
    pool_free(&scratch);
  }
  write_closing(&whole);
  bool ok = emit_finish(&part, problem) && emit_finish(&whole, problem);
  text_free(&piece);
  pool_free(&scratch);
  return ok;
}
