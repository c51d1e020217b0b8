// The header: its opening, then each declaration in the order of the file.
#include "emit/emitter.h"

#include "file/file.h"
#include "header/open_model.h"
#include "header/reflow.h"
#include "header/user_names.h"

#include <string.h>

static const char *open_meaning(emitter *e, const open_constant *open) {
  if (!open->field) return emit_comment_text(e, formula_show(e->memory, open->definition));
  return pool_format(e->memory, "%s.%s", e->file->sizes->id.c_name, open->field);
}

// The condition on which sizes give a derived constant another value than -D does. Sizes that the
// program has left at 0 contradict nothing until they are used.
static const char *contradiction(emitter *e, const open_sizes *sizes,
                                 const open_constant *derived) {
  formula in_fields = formula_fixed(e->memory, formula_expanded(e->memory, derived->definition));
  text condition = {0};
  for (size_t i = 0; i < sizes->fields.count; i++) {
    const open_constant *open = sizes->fields.items[i]->open;
    if (formula_uses_open(in_fields, open)) text_format(&condition, "sizes->%s && ", open->field);
  }
  text_format(&condition, "%s != %lld", formula_checked_text(e->memory, derived->definition, ""),
              (long long)derived->value);
  return text_finish(&condition, e->memory);
}

#include "header.inc"

static void write_type(emitter *e, const type *t) {
  if (emit_is_bare(e, &t->id))
    emit_bare_type(e, t);
  else if (t->kind == TYPE_TENSOR)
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
  case DECLARATION_VIEW:
    if (emit_is_bare(e, &d->id))
      emit_bare_view(e, d);
    else
      emit_view(e, d);
    break;
  case DECLARATION_KERNEL: emit_kernel(e, d); break;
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

void emit_settle(emitter *e) {
  if (emit_is_full(e)) return;
  text fresh = {0};
  text_add_bytes(&fresh, e->out->bytes + e->settled, e->out->length - e->settled);
  e->out->length = e->settled;
  reflow_add(e->out, fresh.bytes);
  e->settled = e->out->length;
  text_free(&fresh);
}

bool emit_header(text *out, const program *file, const char **problem) {
  pool scratch = {0};
  emitter *e = &(emitter){.out = out, .memory = &scratch, .file = file};
  const char *file_name = file->path + shape_path_folder_length(file->path);
  write_opening(e, file, emit_comment_text(e, file_name));
  if (declares(file, DECLARATION_TYPE, true)) emit_arena_includes(e);
  if (declares(file, DECLARATION_CONVERT, false)) emit_convert_includes(e);
  emit_open_includes(e, file);
  pool names_memory = {0};
  const word_list hidden_macros = user_names_in_code(&names_memory, file);
  write_hidden_macros(e, &hidden_macros);
  if (file->sizes && file->sizes->file == file) write_sizes(e, file->sizes);

  const declaration *const *declarations = file->declarations.items;
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(e); i++) {
    write_declaration(e, declarations[i], i ? declarations[i - 1] : NULL);
    emit_settle(e);
    pool_free(&scratch);
  }
  write_closing(e, &hidden_macros);
  pool_free(&names_memory);
  pool_free(&scratch);
  return emit_finish(e, problem);
}
