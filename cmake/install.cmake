# What `cmake --install` gives. No installed file holds an absolute path, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shapec)
set(sources_dir ${CMAKE_INSTALL_DATADIR}/shapec)

set(installed_tool "")
if(TARGET shapec)
  set(installed_tool shapec${CMAKE_EXECUTABLE_SUFFIX})
  install(TARGETS shapec)
  install(FILES docs/shapec.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(DIRECTORY editors DESTINATION ${sources_dir} OPTIONAL PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY docs/ TYPE DOC PATTERN shapec.1 EXCLUDE)
endif()
install(TARGETS shapec_runtime EXPORT shapec INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# The weights library maps files, so bare metal has no use for it.
set(has_weights OFF)
set(jansson_flag "")
if(NOT CMAKE_SYSTEM_NAME MATCHES "^Generic")
  set(has_weights ON)
  set_target_properties(shapec_weights_library PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(TARGETS shapec_weights_library EXPORT shapec)
  if(SHAPEC_JANSSON_DIR AND SHAPEC_JANSSON_LIBRARY)
    set(jansson_flag -ljansson)
  endif()
endif()
install(DIRECTORY runtime/include/shape TYPE INCLUDE)
install(DIRECTORY runtime DESTINATION ${sources_dir} PATTERN include EXCLUDE)
install(FILES cmake/subproject.cmake DESTINATION ${sources_dir})
install(FILES cmake/installed-runtime.cmake DESTINATION ${sources_dir} RENAME CMakeLists.txt)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

install(EXPORT shapec NAMESPACE shapec:: FILE shapec-targets.cmake DESTINATION ${package_dir})
file(RELATIVE_PATH up_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/shapec
  ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_package_config_file(cmake/shapec-config.cmake.in package/shapec-config.cmake
  INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR sources_dir)
write_basic_package_version_file(package/shapec-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
  ${PROJECT_BINARY_DIR}/package/shapec-config.cmake
  ${PROJECT_BINARY_DIR}/package/shapec-config-version.cmake
  cmake/shapec-generate.cmake cmake/shapec-import.cmake cmake/shapec-mirror.cmake
  cmake/shapec-pack.cmake cmake/shapec-tool.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH up_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" up_to_prefix ${up_to_prefix})
foreach(kind BINDIR LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH below_prefix_${kind} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
configure_file(cmake/shape.pc.in package/shape.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/shape.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(has_weights)
  configure_file(cmake/shape-weights.pc.in package/shape-weights.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/shape-weights.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
