#include "sema/axes.h"

#include "sema/expression.h"

#include "support/text.h"

#include <string.h>

bool tensor_new_axis(checker *c, const axis *axes, int rank, const token *name) {
  for (int i = 0; i < rank; i++) {
    if (!text_equals_caseless(axes[i].name, name->text)) continue;
    if (strcmp(axes[i].name, name->text) == 0)
      checker_error(c, name->where, "there is already an axis '%s'", name->text);
    else
      checker_error(c, name->where, "axes '%s' and '%s' differ only in letter case", name->text,
                    axes[i].name);
    diagnostics_note(c->report, axes[i].where, "the other is here");
    return false;
  }
  return true;
}

static const formula *size_of(checker *c, const formula *value) {
  if (!value) return NULL;
  formula size = formula_in_sizes(c->memory, *value);
  if (size.fault || formula_uses(size, TERM_FIELD) || formula_uses(size, TERM_ARGUMENT))
    return NULL;
  formula *kept = POOL_NEW(c->memory, formula);
  *kept = size;
  return kept;
}

formula tensor_add_field(checker *c, type *t, int index, bool is_stride, const formula *value) {
  const char *name =
      pool_format(c->memory, "%s_%s", is_stride ? "stride" : "dim", t->axes[index].name);
  const formula *size = size_of(c, value);
  if (size) t->is_open = true;
  LIST_PUSH(c->memory, t->fields, (field){name, index, is_stride, size});
  return formula_sized_field(c->memory, name, size);
}

bool tensor_read_size(checker *c, type *t, int index, bool is_stride,
                      const ast_expression *written) {
  formula *size = is_stride ? &t->axes[index].stride : &t->axes[index].extent;
  if (written->kind == AST_UNKNOWN) {
    *size = tensor_add_field(c, t, index, is_stride, NULL);
    return true;
  }
  if (!expression_size(c, written, 0, is_stride ? "a stride" : "an extent", size)) return false;
  if (!formula_is_constant(*size)) *size = tensor_add_field(c, t, index, is_stride, size);
  return true;
}

void axis_stand_in(shape_layout *layout, int i, formula extent, formula stride) {
  layout->extent[i] = formula_is_constant(extent) ? extent.constant : 1;
  layout->stride[i] = formula_is_constant(stride) ? stride.constant : 0;
}
