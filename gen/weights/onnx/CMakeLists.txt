target_sources(shapec_weights PRIVATE
  attribute.c
  model.c
  node.c
  protobuf.c
  sparse.c
  steps.c
  tensor.c
  value.c
)
