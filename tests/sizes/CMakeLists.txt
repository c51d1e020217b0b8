# One program, against headers in which the constants are open, partly fixed and all fixed.
set(defines_open "")
set(defines_partly HEAD=4)
set(defines_fixed DIM=8 HEADS=2 LAYERS=3 CONTEXT=5)
foreach(form open partly fixed)
  shapec_generate(sizes_${form}_shapes net.shape DEFINES ${defines_${form}})
  shapec_unit_test(sizes_${form} test_sizes.c LIBRARIES sizes_${form}_shapes)
  target_compile_options(test_sizes_${form} PRIVATE -O0)
endforeach()

shapec_script_test(sizes_models test_models.py)
shapec_script_test(sizes_bind test_bind.py)
shapec_script_test(sizes_language test_language.py)
