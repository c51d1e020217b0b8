foreach(list macros identifiers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reserved/${list}.txt)
  file(STRINGS reserved/${list}.txt lines REGEX "^[^#]")
  string(REPLACE " " ";" words "${lines}")
  list(SORT words)
  list(JOIN words "\",\n\"" words)
  file(CONFIGURE OUTPUT reserved/${list}.inc CONTENT "\"${words}\"\n")
endforeach()

add_library(shapec_sema STATIC
  arena.c
  arrange.c
  axes.c
  c_names.c
  calls.c
  checker.c
  claims.c
  constant.c
  convert.c
  derived.c
  draft.c
  expression.c
  file.c
  fingerprint.c
  formula.c
  formula_rewrite.c
  formula_text.c
  generated_names.c
  imports.c
  kernel_check.c
  leaves.c
  lives.c
  member.c
  model.c
  open_model.c
  open_operand.c
  operand.c
  packed.c
  program.c
  reserved.c
  scope.c
  sealed.c
  step.c
  step_convert.c
  step_kernel.c
  steps.c
  tensor.c
  view.c
  view_packed.c
  view_steps.c
  view_typed.c
  weight_source.c
)
target_include_directories(shapec_sema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/reserved)
target_link_libraries(shapec_sema PUBLIC shapec_grammar)
