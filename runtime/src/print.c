// A tensor as text, laid out as NumPy does it. The elements shown are visited twice: to find the
// widest, and to print them in columns.
#include <shape/detail/algebra.h>
#include <shape/detail/element.h>
#include <shape/detail/traits.h>
#include <shape/dims.h>
#include <shape/inspect.h>

#if __STDC_HOSTED__

enum { MOST_SHOWN = 1000, EDGE = 3 };

typedef struct {
  const shape_tensor *tensor;
  FILE *stream; // NULL while measuring
  int64_t edge; // the indices shown at each end of an axis
  int width;
  int64_t indices[SHAPE_MAX_RANK];
} printer;

static int format_element(char *text, size_t bytes, const shape_tensor *tensor,
                          const int64_t *indices) {
  const void *element = NULL;
  double value = 0;
  shape_tensor_at_const(tensor, indices, &element);
  shape_tensor_get(tensor, indices, &value);
  shape_dtype dtype = shape_unpacked_dtype(tensor->dtype);
  if (dtype == SHAPE_BOOL)
    return snprintf(text, bytes, "%s", shape_load_bool(element) ? "true" : "false");
  // A double would round these two.
  if (dtype == SHAPE_U64)
    return snprintf(text, bytes, "%llu", (unsigned long long)shape_load_u64(element));
  if (dtype == SHAPE_I64) return snprintf(text, bytes, "%lld", (long long)shape_load_i64(element));
  return snprintf(text, bytes, shape_dtype_is_float(dtype) ? "%g" : "%.0f", value);
}

static void print_element(printer *p) {
  char text[32];
  int width = format_element(text, sizeof text, p->tensor, p->indices);
  if (width > p->width) p->width = width;
  if (p->stream) fprintf(p->stream, "%*s", p->width, text);
}

static void print_text(const printer *p, const char *text) {
  if (p->stream) fputs(text, p->stream);
}

static void print_separator(const printer *p, int axis) {
  int inner_axes = p->tensor->layout.rank - 1 - axis;
  print_text(p, inner_axes == 0 ? ", " : inner_axes == 1 ? ",\n" : ",\n\n");
  for (int i = 0; inner_axes > 0 && i <= axis; i++) print_text(p, " ");
}

static void print_axis(printer *p, int axis) {
  if (axis == p->tensor->layout.rank) {
    print_element(p);
    return;
  }
  int64_t extent = p->tensor->layout.extent[axis];
  print_text(p, "[");
  for (int64_t index = 0; index < extent; index++) {
    if (index > 0) print_separator(p, axis);
    if (index == p->edge && index < extent - p->edge) {
      print_text(p, "...");
      print_separator(p, axis);
      index = extent - p->edge;
    }
    p->indices[axis] = index;
    print_axis(p, axis + 1);
  }
  print_text(p, "]");
}

static int64_t count_shown(const shape_layout *layout, int64_t edge) {
  int64_t count = 1;
  for (int axis = 0; axis < layout->rank; axis++)
    count *= layout->extent[axis] / 2 < edge ? layout->extent[axis] : 2 * edge;
  return count;
}

// With many axes, even their ends are too many elements, and so get shorter.
static int64_t choose_edge(const shape_layout *layout) {
  if (count_shown(layout, INT64_MAX) <= MOST_SHOWN) return INT64_MAX;
  int64_t edge = EDGE;
  while (edge > 1 && count_shown(layout, edge) > MOST_SHOWN) edge--;
  return edge;
}

shape_status shape_tensor_print(const shape_tensor *tensor, FILE *stream) {
  shape_status status = stream ? shape_tensor_check(tensor) : SHAPE_BAD_ARGUMENT;
  if (status) return status;
  shape_dims dims;
  char extents[SHAPE_DIMS_TEXT_BYTES];
  shape_dims_init(&dims, tensor->layout.extent, tensor->layout.rank);
  shape_dims_format(&dims, extents, sizeof extents);
  fprintf(stream, "%s%s\n", shape_dtype_name(tensor->dtype), extents);
  if (shape_layout_span(&tensor->layout) == 0) {
    fputs("[]", stream);
  } else {
    printer p = {.tensor = tensor, .edge = choose_edge(&tensor->layout)};
    print_axis(&p, 0);
    p.stream = stream;
    print_axis(&p, 0);
  }
  fputc('\n', stream);
  return fflush(stream) != 0 || ferror(stream) ? SHAPE_IO_ERROR : SHAPE_OK;
}

#endif
