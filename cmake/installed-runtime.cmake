# Installed as the CMakeLists.txt above the runtime's sources, for projects that cannot link the
# installed libshape.
enable_language(C)
set(CMAKE_C_STANDARD 11)
include(subproject.cmake)
add_subdirectory(runtime)
add_subdirectory(runtime/weights)
target_include_directories(shapec_runtime SYSTEM PUBLIC ${_shapec_include_dir})
