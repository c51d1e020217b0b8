set(sources_dir ${PROJECT_SOURCE_DIR}/runtime/src)
file(GLOB core_sources CONFIGURE_DEPENDS ${sources_dir}/*.c ${sources_dir}/blob/*.c)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

# Its objects come before libshape when linking, and so take the place of the plain ones.
add_library(runtime_sanitized OBJECT ${core_sources})
target_link_libraries(runtime_sanitized PRIVATE shapec::runtime)
target_compile_options(runtime_sanitized PUBLIC -O0 -g ${sanitizers})
target_link_options(runtime_sanitized PUBLIC ${sanitizers})

foreach(topic layout dims blob tensor view dlpack)
  shapec_unit_test(runtime_${topic} test_${topic}.c)
  shapec_unit_test(runtime_${topic}_sanitized test_${topic}.c LIBRARIES runtime_sanitized)
  target_compile_options(test_runtime_${topic} PRIVATE -O0)
endforeach()

add_library(runtime_bridge MODULE bridge.c ${core_sources})
target_link_libraries(runtime_bridge PRIVATE shapec::runtime)
target_compile_options(runtime_bridge PRIVATE -O0)
shapec_script_test(runtime_numpy numpy_test.py)
shapec_script_test(runtime_linking linking_test.py)
shapec_script_test(runtime_manual manual_test.py)

if(TARGET train)
  shapec_unit_test(train_gradient test_gradient.c LIBRARIES train_network)
  shapec_script_test(train train_test.py)
endif()
