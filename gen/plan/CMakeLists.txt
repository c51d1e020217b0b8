add_library(shapec_plan STATIC
  arena.c
  arena_fit.c
  arena_in_place.c
  arena_members.c
  arena_search.c
  arena_skyline.c
  arena_verify.c
  convert.c
  convert_cut.c
  convert_nest.c
  convert_share.c
  convert_short.c
  convert_sides.c
  estimate.c
  program.c
)
target_link_libraries(shapec_plan PUBLIC shapec_sema)
