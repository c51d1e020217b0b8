add_library(shapec_header STATIC
  arena.c
  bare.c
  bind.c
  blob.c
  convert.c
  convert_checks.c
  convert_packed.c
  convert_task.c
  handle.c
  header.c
  image.c
  kernel.c
  model.c
  open_blob.c
  open_arena.c
  open_model.c
  packed.c
  reflow.c
  run.c
  tensor.c
  type.c
  user_names.c
  view.c
)
target_include_directories(shapec_header PRIVATE ${generated_dir})
target_link_libraries(shapec_header PUBLIC shapec_emit)

if(run_generators)
  find_program(SHAPEC_M4 NAMES gm4 m4 REQUIRED)
  set(templates
    arena
    bare
    bind
    blob
    convert
    convert_checks
    convert_packed
    convert_task
    handle
    header
    image
    kernel
    model
    open_blob
    open_arena
    open_model
    packed
    run
    tensor
    type
    view
  )
  foreach(name IN LISTS templates)
    set(output ${generated_dir}/${name}.inc)
    add_custom_command(OUTPUT ${output}
      COMMAND ${SHAPEC_M4} -P prelude.m4 ${name}.m4 > ${output}.new
      COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output}
      DEPENDS ../templates/prelude.m4 ../templates/${name}.m4
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/../templates VERBATIM)
    target_sources(shapec_header PRIVATE ${output})
  endforeach()
endif()
