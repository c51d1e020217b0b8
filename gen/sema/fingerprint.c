// 64-bit FNV-1a hashes of layouts, the same on every machine.
//
// Images store a model's fingerprint, so what fingerprint_type feeds the hash for models and for
// fixed tensors can never change. It leaves out what `pack` ignores: the names of types and axes.
#include "sema/fingerprint.h"

#include "sema/kernel.h"

#include <string.h>

static const uint64_t FNV_BASIS = UINT64_C(0xcbf29ce484222325);

static void mix_byte(uint64_t *hash, unsigned char byte) {
  *hash = (*hash ^ byte) * UINT64_C(0x100000001b3);
}

static void mix_bits(uint64_t *hash, uint64_t bits) {
  for (int shift = 0; shift < 64; shift += 8) mix_byte(hash, (unsigned char)(bits >> shift));
}

static void mix_number(uint64_t *hash, int64_t number) {
  mix_bits(hash, (uint64_t)number);
}

static void mix_string(uint64_t *hash, const char *string) {
  do mix_byte(hash, (unsigned char)*string);
  while (*string++);
}

static void mix_layout(uint64_t *hash, const type *t) {
  const shape_layout *layout = &t->layout;
  mix_number(hash, t->dtype);
  mix_number(hash, layout->rank);
  for (int i = 0; i < layout->rank; i++) {
    mix_number(hash, layout->extent[i]);
    mix_number(hash, layout->stride[i]);
  }
  for (int i = 0; i < layout->block_count; i++) {
    mix_number(hash, layout->block[i].axis);
    mix_number(hash, layout->block[i].size);
    mix_number(hash, layout->block[i].stride);
  }
}

uint64_t fingerprint_type(const type *t) {
  uint64_t hash = FNV_BASIS;
  mix_number(&hash, t->bytes);
  if (type_has_axes(t)) mix_layout(&hash, t);
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    mix_string(&hash, m->key);
    mix_number(&hash, m->is_array ? m->count : -1);
    mix_number(&hash, m->offset);
    mix_bits(&hash, m->type->fingerprint);
  }
  return hash;
}

// A member counts by its place and layout, and a weight by its keys: names are no part of a graph.
static void mix_argument(uint64_t *hash, const type *owner, const step_argument *argument) {
  uint64_t real_bits;
  memcpy(&real_bits, &argument->real, sizeof real_bits);
  mix_string(hash, argument->name);
  mix_number(hash, argument->kind);
  mix_number(hash, argument->dtype);
  mix_number(hash, argument->real == 0 ? argument->integer : 0);
  mix_bits(hash, real_bits);
  mix_number(hash, argument->start);
  if (argument->views.count) mix_bits(hash, argument->taken_as->fingerprint);
  for (size_t i = 0; argument->weight && i < argument->weight->members.count; i++)
    mix_string(hash, argument->weight->members.items[i]->key);
  if (argument->kind != ARGUMENT_MEMBER) return;
  const member *m = &owner->members.items[argument->member];
  mix_number(hash, (int64_t)m->family);
  mix_bits(hash, m->type->fingerprint);
}

// Neither the plan nor scratch space changes what the steps compute.
static void mix_steps(uint64_t *hash, const type *owner) {
  for (size_t i = 0; i < owner->arena->steps.count; i++) {
    const step_call *call = owner->arena->calls[i];
    const kernel *k = call ? call->callee->kernel : NULL;
    mix_string(hash, k ? k->operator_name : "");
    if (call && !k) mix_string(hash, call->callee->conversion->attributes);
    for (size_t j = 0; call && j < call->arguments.count; j++)
      if (!k || k->fields.items[j].role != FIELD_SCRATCH)
        mix_argument(hash, owner, &call->arguments.items[j]);
  }
}

uint64_t fingerprint_with_steps(const type *weights, const type *owner) {
  uint64_t hash = FNV_BASIS;
  mix_bits(&hash, weights->fingerprint);
  mix_steps(&hash, owner);
  return hash;
}

static void mix_formula(uint64_t *hash, formula f) {
  mix_number(hash, f.constant);
  for (int i = 0; i < f.product_count; i++) {
    mix_number(hash, f.products[i].factor);
    for (int j = 0; j < f.products[i].term_count; j++) {
      const term *t = f.products[i].terms[j];
      mix_number(hash, t->kind);
      mix_string(hash, t->name ? t->name : "");
      mix_formula(hash, t->size ? *t->size : t->left);
      mix_formula(hash, t->right);
    }
  }
}

// What a header shows of a type beyond its fingerprint.
static void mix_type(uint64_t *hash, const type *t) {
  mix_string(hash, t->id.c_name);
  mix_number(hash, t->kind);
  mix_number(hash, t->align);
  mix_bits(hash, t->fingerprint);
  if (t->has_open_dtype) mix_string(hash, "?");
  for (int i = 0; i < t->layout.rank; i++) {
    mix_string(hash, t->axes[i].name);
    mix_formula(hash, t->axes[i].extent);
    mix_formula(hash, t->axes[i].stride);
  }
  for (size_t i = 0; i < t->fields.count; i++) mix_string(hash, t->fields.items[i].name);
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    mix_string(hash, m->name);
    if (!m->type) continue; // a kernel's number
    mix_string(hash, m->type->id.c_name);
    if (m->open_count) mix_formula(hash, *m->open_count);
    if (m->open_offset) mix_formula(hash, *m->open_offset);
    if (m->is_inline) mix_type(hash, m->type);
    if (t->arena) mix_number(hash, t->arena->lives[i].first);
    if (t->arena) mix_number(hash, t->arena->lives[i].last);
  }
  for (size_t i = 0; t->arena && i < t->arena->steps.count; i++)
    mix_string(hash, t->arena->steps.items[i].name);
}

static void mix_kernel(uint64_t *hash, const kernel *k) {
  mix_type(hash, k->holder);
  for (const kernel_field *f = k->fields.items; f < k->fields.items + k->fields.count; f++) {
    mix_number(hash, f->role);
    mix_number(hash, f->dtype);
    mix_number(hash, f->repeats);
    for (size_t i = 0; i < f->over.count; i++) mix_number(hash, (int64_t)f->over.items[i]);
  }
}

uint64_t fingerprint_program(const program *file) {
  uint64_t hash = FNV_BASIS;
  for (size_t i = 0; i < file->imports.count; i++)
    mix_string(&hash, file->imports.items[i].file->guard);
  for (size_t i = 0; i < file->declarations.count; i++) {
    const declaration *d = file->declarations.items[i];
    mix_string(&hash, d->id.c_name);
    mix_number(&hash, d->value);
    if (d->open) mix_number(&hash, d->open->is_fixed);
    if (d->open) mix_formula(&hash, d->open->definition);
    if (d->view) mix_string(&hash, d->view->recipe);
    if (d->type) mix_type(&hash, d->type);
    if (d->type && d->type->arena) mix_steps(&hash, d->type);
    if (d->kernel) mix_kernel(&hash, d->kernel);
    if (d->conversion) mix_string(&hash, d->conversion->from->id.c_name);
    if (d->conversion) mix_string(&hash, d->conversion->to->id.c_name);
    if (d->conversion && *d->conversion->attributes) mix_string(&hash, d->conversion->attributes);
  }
  return hash;
}
