#include "sema/axes.h"

#include <string.h>
#include <strings.h>

bool tensor_new_axis(checker *c, const axis *axes, int rank, const token *name) {
  for (int i = 0; i < rank; i++) {
    if (strcasecmp(axes[i].name, name->text) != 0) continue;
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

formula tensor_add_field(checker *c, type *t, int index, bool is_stride) {
  const char *name =
      pool_format(c->memory, "%s_%s", is_stride ? "stride" : "dim", t->axes[index].name);
  LIST_PUSH(c->memory, t->fields, (field){name, index, is_stride});
  return formula_field(c->memory, name);
}
