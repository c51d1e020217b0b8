target_sources(shapec_weights PRIVATE
  model.c
  protobuf.c
  tensor.c
)
