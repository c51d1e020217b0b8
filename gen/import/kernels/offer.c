// `pack` finds a constant field under the key STEP.FIELD, with its axes in the operator's order.
// The model's graph is translated again for that, and the constants that the model asks for become
// weights of the file. Their elements are read or worked out only as they are packed.
#include "import/kernels.h"

#include "graph/constant.h"
#include "import/kernels/listing.h"
#include "import/kernels/origin.h"
#include "import/kernels/steps.h"
#include "network/moves.h"
#include "network/translate.h"
#include "sema/leaves.h"
#include "weights/format.h"

#include <shape/detail/algebra.h>

#include <string.h>

typedef struct offering {
  weight_file *file;
  network *net;
  map constants; // by key
  bool is_imported;
} offering;

static void add_constant(offering *o, const char *step, const char *field_name,
                         const net_tensor *tensor) {
  if (!tensor || tensor->origin != NET_CONSTANT) return;
  pool *memory = &o->file->memory;
  map_add(&o->constants, memory, pool_format(memory, "%s.%s", step, field_name),
          (void *)(uintptr_t)tensor);
}

static void add_edges(offering *o, const char *role, net_edges edges) {
  network *net = o->net;
  for (size_t i = 0; i < edges.count; i++) {
    const char *name = pool_format(net->memory, "%s_%zu", role, i);
    const net_quantisation *quantisation = &edges.items[i].tensor->form.quantisation;
    add_constant(o, name, ORIGIN_CONSTANT_OUTPUT_FIELD, edges.items[i].tensor);
    if (!quantisation->count) continue;
    float *scales = POOL_ARRAY(net->memory, float, (size_t)quantisation->count);
    for (int64_t j = 0; j < quantisation->count; j++) scales[j] = (float)quantisation->scales[j];
    net_form form = {.dtype = SHAPE_F32, .rank = 1, .extent = {quantisation->count}};
    add_constant(o, name, "scale", net_constant(net, &form, scales));
    form.dtype = SHAPE_I64;
    add_constant(o, name, "zero_point", net_constant(net, &form, quantisation->zero_points));
  }
}

static void gather_constants(offering *o) {
  network *net = o->net;
  add_edges(o, "input", net->inputs);
  add_edges(o, "output", net->outputs);
  size_t state_count = 0;
  for (size_t i = 0; i < net->tensors.count; i++)
    if (net->tensors.items[i]->origin == NET_STATE)
      add_constant(o, pool_format(net->memory, "state_%zu", state_count++), ORIGIN_STATE_FIELD,
                   net->tensors.items[i]->source);
  for (size_t i = 0; i < net->operators.count; i++) {
    const net_operator *op = net->operators.items[i];
    for (size_t j = 0; j < op->fields.count; j++)
      add_constant(o, op->name, op->fields.items[j]->name, op->fields.items[j]->tensor);
    for (size_t j = 0; op->move && j < op->move->pieces.count; j++)
      add_constant(o, op->name, steps_piece_name(net->memory, j), op->move->pieces.items[j].source);
  }
}

static bool differ_only_in_ones(const net_form *form, const shape_layout *layout) {
  int i = 0, j = 0;
  for (;; i++, j++) {
    while (i < form->rank && form->extent[i] == 1) i++;
    while (j < layout->rank && layout->extent[j] == 1) j++;
    if (i == form->rank || j == layout->rank) return i == form->rank && j == layout->rank;
    if (form->extent[i] != layout->extent[j]) return false;
  }
}

// Axes of extent 1 come and go, and a single value fills a member of any shape.
static const net_tensor *adapt(network *net, const net_tensor *tensor, const shape_layout *wanted) {
  tensor = net_quantised(net, tensor, (net_quantisation){0});
  if (!tensor) return NULL;
  if (differ_only_in_ones(&tensor->form, wanted))
    return net_reshape(net, tensor, wanted->rank, wanted->extent);
  if (net_count(&tensor->form) != 1) return tensor;
  return net_broadcast(net, net_reshape(net, tensor, 0, NULL), wanted->rank, wanted->extent);
}

static bool write_constant(weight_file *file, const weight *item, weight_writer *out) {
  constant_data data;
  if (!constant_open(&data, file->graph, item->source->context)) return false;
  weight_write(out, data.elements, (size_t)item->bytes);
  constant_close(&data);
  return true;
}

// A constant that the file stores is packed from where it lies.
static weight *weight_of(weight_file *file, const char *key, const net_tensor *tensor) {
  weight *item = POOL_NEW(&file->memory, weight);
  *item = (weight){.key = key, .form = {.dtype = tensor->form.dtype, .rank = tensor->form.rank}};
  memcpy(item->form.extent, tensor->form.extent, sizeof item->form.extent);
  item->bytes = shape_span_bytes(net_count(&tensor->form), tensor->form.dtype, 1);
  const graph_value *value = tensor->constant;
  if (!value->compute) {
    item->source = value->stored->source;
    return item;
  }
  item->source = POOL_NEW(&file->memory, weight_source);
  *item->source = (weight_source){
      .decode = write_constant, .context = (void *)(uintptr_t)value, .word_bytes = 1};
  return item;
}

static bool offer_leaf(const leaf *wanted, void *context) {
  offering *o = context;
  pool *memory = &o->file->memory;
  for (size_t choice = 0; choice < leaf_key_count(wanted); choice++) {
    const char *key = pool_format(memory, "%s", leaf_key(memory, wanted, choice));
    const net_tensor *tensor = map_get(&o->constants, key);
    if (!tensor || weight_file_find(o->file, key)) continue;
    if (!wanted->declared->from) tensor = adapt(o->net, tensor, &wanted->tensor->layout);
    if (!tensor) return false;
    map_add(&o->file->by_key, memory, key, weight_of(o->file, key, tensor));
  }
  return true;
}

static bool has_own_key(const leaf *wanted, void *context) {
  return weight_file_find(context, wanted->key) != NULL;
}

// The file that declares the model.
static const program *find_owner(const program *shapes, const type *model) {
  const declaration *d = program_find(shapes, model->id.name);
  return d ? d->file : shapes;
}

static const declaration *find_checksum(const program *owner) {
  for (size_t i = 0; i < owner->declarations.count; i++) {
    const declaration *d = owner->declarations.items[i];
    if (d->kind == DECLARATION_CONST && strcmp(d->id.name, ORIGIN_CHECKSUM) == 0) return d;
  }
  return NULL;
}

// A file that someone has written may have a constant of that name by chance, but not the arena.
static bool was_imported(const program *owner, const type *model) {
  for (size_t i = 0; i < owner->arenas.count; i++)
    if (owner->arenas.items[i]->arena->is_sealed && strcmp(model->id.name, "weights") == 0)
      return find_checksum(owner) != NULL;
  return false;
}

static graph_defines recorded_defines(pool *memory, const program *owner) {
  const size_t length = strlen(ORIGIN_SYMBOL_PREFIX);
  graph_defines defines = {0};
  for (size_t i = 0; i < owner->declarations.count; i++) {
    const declaration *d = owner->declarations.items[i];
    if (d->kind == DECLARATION_CONST && strncmp(d->id.name, ORIGIN_SYMBOL_PREFIX, length) == 0)
      LIST_PUSH(memory, defines, (graph_define){d->id.name + length, d->value});
  }
  return defines;
}

static bool check_origin(const offering *o, const program *owner, diagnostics *report) {
  const kernel_fit *fits = kernels_match(o->net, owner, &(diagnostics){0});
  if (o->file->error) return false;
  const declaration *recorded = find_checksum(owner);
  if (fits && origin_checksum(o->net, fits) == recorded->value) return true;
  diagnostics_about(report, SEVERITY_ERROR, o->file->path,
                    "its graph, or a number that a step takes from it, is not what %s was imported "
                    "from; import it again",
                    owner->path);
  return false;
}

bool import_offer_fields(weight_file *file, const program *shapes, const type *model,
                         diagnostics *report) {
  if (!file->graph) return true;
  const program *owner = find_owner(shapes, model);
  offering o = {file, .is_imported = was_imported(owner, model)};
  if (!o.is_imported && leaves_walk(model, has_own_key, file)) return true;
  graph_defines defines = recorded_defines(&file->memory, owner);
  if (graph_infer(file->graph, defines.items, defines.count)) o.net = net_translate(file);
  if (!o.net && !o.is_imported) {
    file->error = NULL; // the keys that are missing are most likely misspelt, and `pack` says so
    return true;
  }
  if (!o.net || (o.is_imported && !check_origin(&o, owner, report))) return false;
  if (o.is_imported) {
    file->weights.count = 0;
    file->by_key = (map){0};
  }
  gather_constants(&o);
  return leaves_walk(model, offer_leaf, &o) && !file->error;
}
