add_library(shapec_pack STATIC
  match.c
  pack.c
  sink.c
  stream.c
  unpack.c
)
target_link_libraries(shapec_pack PUBLIC shapec_header shapec_weights)
