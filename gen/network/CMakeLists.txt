add_library(shapec_network STATIC
  along_axes.c
  elementwise.c
  field.c
  generic.c
  layers.c
  moves.c
  network.c
  quantisation.c
  tensor.c
  translate.c
)
target_link_libraries(shapec_network PUBLIC shapec_weights)
if(UNIX)
  target_link_libraries(shapec_network PRIVATE m)
endif()
