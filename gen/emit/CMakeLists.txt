add_library(shapec_emit STATIC
  comment.c
  convert_words.c
  depfile.c
  limit.c
  steps.c
  words.c
)
target_link_libraries(shapec_emit PUBLIC shapec_plan)
