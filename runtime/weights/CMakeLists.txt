# libshape-weights. Unless it is installed, it is built only for the programs that link it.
add_library(shapec_weights_library STATIC EXCLUDE_FROM_ALL
  bind.c
  bind_keys.c
  bind_sizes.c
  bind_tensor.c
  chain.c
  error.c
  find.c
  gguf.c
  gguf_value.c
  identify.c
  message.c
  metadata.c
  names.c
  open.c
  shard.c
  split.c
  stored.c
)
add_library(shapec::weights ALIAS shapec_weights_library)
set_target_properties(shapec_weights_library PROPERTIES OUTPUT_NAME shape-weights EXPORT_NAME weights)
target_link_libraries(shapec_weights_library PUBLIC shapec_runtime)
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
  set_target_properties(shapec_weights_library PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

find_path(SHAPEC_JANSSON_DIR jansson.h)
find_library(SHAPEC_JANSSON_LIBRARY jansson)
if(SHAPEC_JANSSON_DIR AND SHAPEC_JANSSON_LIBRARY)
  target_sources(shapec_weights_library PRIVATE index.c json.c safetensors.c)
  target_include_directories(shapec_weights_library SYSTEM PRIVATE ${SHAPEC_JANSSON_DIR})
  # An installed package looks for jansson again, where it is used.
  target_link_libraries(shapec_weights_library PRIVATE $<BUILD_INTERFACE:${SHAPEC_JANSSON_LIBRARY}>)
else()
  target_sources(shapec_weights_library PRIVATE without_json.c)
endif()
