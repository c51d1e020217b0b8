add_library(shapec_pack STATIC
  loss.c
  match.c
  offers.c
  pack.c
  sink.c
  stream.c
  unpack.c
  window.c
)
target_link_libraries(shapec_pack PUBLIC shapec_header shapec_weights)
