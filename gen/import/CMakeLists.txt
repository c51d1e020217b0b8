add_library(shapec_import STATIC
  graph.c
  import.c
  names.c
  tree.c
  weights.c
  writer.c
)
target_link_libraries(shapec_import PUBLIC shapec_weights shapec_sema)
