# No source needs a flag of its own, so any build system can compile them as they are.
add_library(shapec_runtime STATIC
  src/arithmetic.c
  src/dims.c
  src/dtype.c
  src/element.c
  src/generated.c
  src/iterator.c
  src/layout.c
  src/npy.c
  src/open.c
  src/overlap.c
  src/print.c
  src/status.c
  src/steps.c
  src/tensor.c
  src/view.c
  src/blob/access.c
  src/blob/math.c
  src/blob/storage.c
  src/copy/call.c
  src/copy/choose.c
  src/copy/choose_pixels.c
  src/copy/choose_tiles.c
  src/copy/copy.c
  src/copy/cut.c
  src/copy/fill.c
  src/copy/find.c
  src/copy/kernels_pixels.c
  src/copy/kernels_plain.c
  src/copy/kernels_runs.c
  src/copy/kernels_tiles.c
  src/copy/nest.c
  src/copy/packed.c
  src/copy/passes.c
  src/copy/quick.c
  src/copy/run.c
  src/file/map.c
  src/file/output.c
  src/file/path.c
  src/file/posix.c
  src/file/posix_output.c
  src/file/standard.c
  src/file/windows.c
  src/image/checksum.c
  src/image/header.c
  src/image/map.c
  src/image/save.c
)
add_library(shapec::runtime ALIAS shapec_runtime)
set_target_properties(shapec_runtime PROPERTIES OUTPUT_NAME shape EXPORT_NAME runtime)
target_include_directories(shapec_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# It may be linked into a shared library, except on bare metal, where that would only cost flash.
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
  set_target_properties(shapec_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
