add_library(shapec_describe STATIC
  arena.c
  convert.c
  describe.c
  json.c
  kernel.c
  svg.c
  svg_arena.c
  svg_canvas.c
  svg_model.c
  table.c
)
target_link_libraries(shapec_describe PUBLIC shapec_emit)
