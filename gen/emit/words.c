#include "emit/emitter.h"

#include <ctype.h>
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <stdio.h>
#include <string.h>

const twin TWINS[2] = {{"", "", false}, {"_const", "const ", true}};

const char *emit_element(shape_dtype dtype) {
#define ROW_STORED(dtype, name, kind, bytes, block, stored, value) [dtype] = #stored,
  static const char *const types[] = {SHAPE_DTYPES(ROW_STORED)};
  return types[dtype];
}

const char *emit_value(shape_dtype dtype) {
#define ROW_VALUE(dtype, name, kind, bytes, block, stored, value) [dtype] = #value,
  static const char *const types[] = {SHAPE_DTYPES(ROW_VALUE)};
  return types[dtype];
}

const char *emit_upper(emitter *e, const char *name) {
  char *upper = pool_copy(e->memory, name, strlen(name));
  for (char *p = upper; *p; p++) *p = (char)toupper((unsigned char)*p);
  return upper;
}

const char *emit_dtype(emitter *e, shape_dtype dtype) {
  return pool_format(e->memory, "SHAPE_%s", emit_upper(e, shape_dtype_name(dtype)));
}

const char *emit_receiver(const type *t, const twin *c) {
  return type_is_handle(t) ? "const " : c->qualifier;
}

static const char *list_indices(emitter *e, const type *t, const char *before) {
  text list = {0};
  for (int i = 0; i < t->layout.rank; i++) {
    text_add(&list, before);
    text_add(&list, t->axes[i].parameter);
  }
  return text_finish(&list, e->memory);
}

const char *emit_parameters(emitter *e, const type *t) {
  return list_indices(e, t, ", ptrdiff_t ");
}

const char *emit_arguments(emitter *e, const type *t) {
  return list_indices(e, t, ", ");
}

const char *emit_brackets(emitter *e, const member *m) {
  return m->is_array ? pool_format(e->memory, "[%lld]", (long long)m->count) : "";
}

const char *emit_narrowed(emitter *e, const char *sum) {
  return pool_format(e->memory, "(ptrdiff_t)(%s)", sum);
}

const char *emit_layout(emitter *e, const type *t, const char *handle) {
  const shape_layout *layout = &t->layout;
  text out = {0};
  text_format(&out, "{%d, %d", layout->rank, layout->block_count);
  for (int strides = 0; strides < 2; strides++) {
    text_add(&out, layout->rank ? ", {" : ", {0");
    for (int i = 0; i < layout->rank; i++) {
      if (i) text_add(&out, ", ");
      formula size = strides ? t->axes[i].stride : t->axes[i].extent;
      text_add(&out, formula_whole_text(e->memory, size, handle));
    }
    text_add(&out, "}");
  }
  text_add(&out, layout->block_count ? ", {" : ", {{0, 0, 0}");
  for (int i = 0; i < layout->block_count; i++)
    text_format(&out, "%s{%d, %lld, %lld}", i ? ", " : "", layout->block[i].axis,
                (long long)layout->block[i].size, (long long)layout->block[i].stride);
  text_add(&out, "}}");
  return text_finish(&out, e->memory);
}

// -1 unless `value` is a power of two.
static int exponent_of(int64_t value) {
  int exponent = 0;
  while (value % 2 == 0) value /= 2, exponent++;
  return value == 1 ? exponent : -1;
}

// index / divisor % modulus * stride, without the modulus if it is 0. Indices are not negative, so
// shifts and masks are right, and spare the compiler's fix-ups for a sign.
static void add_digit(text *sum, const char *index, int64_t divisor, int64_t modulus,
                      const char *stride) {
  if (modulus == 1 || strcmp(stride, "0") == 0) return;
  text_format(sum, " + %s%s%s", modulus ? "(" : "", divisor > 1 ? "(" : "", index);
  if (divisor > 1 && exponent_of(divisor) > 0 && divisor <= 1 << 14)
    text_format(sum, " >> %d)", exponent_of(divisor));
  else if (divisor > 1)
    text_format(sum, " / %lld)", (long long)divisor);
  if (modulus && exponent_of(modulus) > 0)
    text_format(sum, " & %lld)", (long long)(modulus - 1));
  else if (modulus)
    text_format(sum, " %% %lld)", (long long)modulus);
  bool is_bare_product = stride[0] != '(' && strchr(stride, '*');
  if (strcmp(stride, "1") != 0) text_format(sum, is_bare_product ? " * (%s)" : " * %s", stride);
}

void emit_add_offset(text *sum, const shape_layout *layout, int i, const char *index,
                     const char *stride) {
  int64_t divisor = shape_layout_group(layout, i);
  add_digit(sum, index, divisor, 0, stride);
  for (const shape_block *b = layout->block; b < layout->block + layout->block_count; b++) {
    if (b->axis != i) continue;
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)b->stride);
    divisor /= b->size;
    add_digit(sum, index, divisor, b->size, digits);
  }
}

static void add_amount(text *out, const char *before, const char *name, int64_t amount) {
  text_format(out, "%s%s: %lld", before, name, (long long)amount);
}

// An extent or a stride as the language would write it.
static void add_size(emitter *e, text *out, const char *before, const char *name, formula size) {
  size = formula_in_sizes(e->memory, size);
  const char *shown = formula_uses(size, TERM_FIELD) ? "?" : formula_show(e->memory, size);
  text_format(out, "%s%s: %s", before, name, shown);
}

static void add_blocks(text *out, const type *t) {
  for (int i = 0; i < t->layout.block_count; i++)
    add_amount(out, i ? ", " : " block(", t->axes[t->layout.block[i].axis].name,
               t->layout.block[i].size);
  if (t->layout.block_count) text_add(out, ")");
}

static void add_arrangement(text *out, const type *t) {
  const shape_arrangement *a = t->arrangement;
  bool reordered = false, pitched = false;
  for (int i = 0; i < t->layout.rank; i++) reordered |= a->order[i] != i;
  for (int i = 0; reordered && i < t->layout.rank; i++)
    text_format(out, "%s%s", i ? ", " : " order(", t->axes[a->order[i]].name);
  if (reordered) text_add(out, ")");
  add_blocks(out, t);
  for (int i = 0; i < t->layout.rank; i++) {
    if (!a->pitch[i]) continue;
    add_amount(out, pitched ? ", " : " pitch(", t->axes[i].name,
               shape_offset_bytes(a->pitch[i], t->dtype));
    pitched = true;
  }
  if (pitched) text_add(out, ")");
}

const char *emit_signature(emitter *e, const type *t) {
  if (!type_has_axes(t)) return t->id.name;
  text out = {0};
  text_format(&out, "%s[", t->has_open_dtype ? "?" : shape_dtype_name(t->dtype));
  for (int i = 0; i < t->layout.rank; i++)
    add_size(e, &out, i ? ", " : "", t->axes[i].name, t->axes[i].extent);
  text_add(&out, "]");
  if (t->arrangement) {
    add_arrangement(&out, t);
  } else if (t->layout.rank) {
    for (int i = 0; i < t->layout.rank; i++)
      add_size(e, &out, i ? ", " : " strides(", t->axes[i].name, t->axes[i].stride);
    text_add(&out, ")");
    add_blocks(&out, t);
  }
  if (t->has_own_align) text_format(&out, " align(%lld)", (long long)t->align);
  return text_finish(&out, e->memory);
}

const char *emit_bytes(emitter *e, int64_t bytes) {
  return pool_format(e->memory, "%lld byte%s", (long long)bytes, bytes == 1 ? "" : "s");
}

bool emit_is_granted(emitter *e, const char *stem, const char *suffix) {
  return program_grants(e->file, pool_join(e->memory, stem, suffix));
}

const char *emit_sizes_parameter(emitter *e) {
  return pool_format(e->memory, ", const %s *sizes", e->file->sizes->id.c_name);
}

const char *emit_sizes_check(emitter *e) {
  return pool_format(e->memory, "shape_private_check_%s(sizes)", e->file->sizes->id.c_name);
}
