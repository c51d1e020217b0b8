# `cpack` makes a .deb, or for Windows a .zip. The target package_source makes an archive that
# includes the generated C.
if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR "The shapec authors")
set(CPACK_PACKAGE_CONTACT "The shapec authors" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_DESCRIPTION
"shapec turns the tensor layouts declared in a .shape file into a C header with
constant strides and typed accessors. This package has the compiler, its
libraries, and files for CMake and pkg-config.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.21), libjansson-dev")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME shapec-${PROJECT_VERSION})
# CPack wants one folder; stage-package.cmake adds the rest.
set(CPACK_SOURCE_INSTALLED_DIRECTORIES ${PROJECT_SOURCE_DIR}/cmake /cmake)

set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/stage-package.cmake)
set(CPACK_SHAPEC_SOURCE_DIR ${PROJECT_SOURCE_DIR})
set(CPACK_SHAPEC_BINARY_DIR ${PROJECT_BINARY_DIR})
set(CPACK_SHAPEC_GENERATED_DIR ${generated_dir})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
