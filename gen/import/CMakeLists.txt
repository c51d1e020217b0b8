add_library(shapec_import STATIC
  graph.c
  import.c
  kernels/draft.c
  kernels/fit.c
  kernels/import.c
  kernels/listing.c
  kernels/offer.c
  kernels/origin.c
  kernels/placement.c
  kernels/state.c
  kernels/steps.c
  kernels/storage.c
  kernels/values.c
  names.c
  tree.c
  weights.c
  writer.c
)
target_link_libraries(shapec_import PUBLIC shapec_network shapec_sema)
