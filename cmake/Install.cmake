# What is installed: the component `native` is the program, the library and its CMake package, and `python` is
# a wheel's contents. Both carry their own copy of `bundled_libraries`, found by a relative path, so they run
# wherever they are moved and never look into the build folder or a conda environment.

include(CMakePackageConfigHelpers)

# Sets `file` to the library's path, and `name` to the name that a linked program asks for.
function(locate_library target)
  get_target_property(location ${target} LOCATION)
  get_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
  list(GET configurations 0 configuration)
  get_target_property(soname ${target} IMPORTED_SONAME_${configuration})
  if(NOT soname)
    set(soname "${location}")
  endif()
  cmake_path(GET soname FILENAME name)
  file(REAL_PATH "${location}" file)
  return(PROPAGATE file name)
endfunction()

function(install_bundled destination component)
  foreach(target ${bundled_libraries})
    locate_library(${target})
    # A static library is already inside the program and the module; only users of libhornbeam need it.
    if(component STREQUAL native OR NOT name MATCHES "\\.a$")
      install(FILES "${file}" RENAME ${name} DESTINATION "${destination}" COMPONENT ${component})
    endif()
  endforeach()
endfunction()

if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()

foreach(target ${bundled_libraries})
  locate_library(${target})
  target_link_libraries(hornbeam INTERFACE "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/hornbeam/${name}>")
endforeach()
foreach(target Iconv::Iconv Threads::Threads)
  target_link_libraries(hornbeam INTERFACE $<INSTALL_INTERFACE:${target}>)
endforeach()

install(TARGETS hornbeam EXPORT hornbeam DESTINATION lib COMPONENT native)
install(DIRECTORY include/hornbeam DESTINATION include COMPONENT native)
install(EXPORT hornbeam NAMESPACE hornbeam:: FILE hornbeam-targets.cmake DESTINATION lib/cmake/hornbeam
        COMPONENT native)
write_basic_package_version_file(hornbeam-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hornbeam-config.cmake "${PROJECT_BINARY_DIR}/hornbeam-config-version.cmake"
        DESTINATION lib/cmake/hornbeam COMPONENT native)
install_bundled(lib/hornbeam native)

if(TARGET hornbeam_cli)
  set_target_properties(hornbeam_cli PROPERTIES INSTALL_RPATH "${origin}/../lib/hornbeam")
  install(TARGETS hornbeam_cli DESTINATION bin COMPONENT native)
endif()

if(SKBUILD)
  # The path from the program to the package differs between Pythons, so each has the libraries near it.
  set_target_properties(_core PROPERTIES INSTALL_RPATH "${origin}/lib")
  install(TARGETS _core DESTINATION hornbeam COMPONENT python)
  install(FILES $<TARGET_FILE_DIR:_core>/_core.pyi DESTINATION hornbeam COMPONENT python)
  install_bundled(hornbeam/lib python)
  install(TARGETS hornbeam_cli DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
  install_bundled("${SKBUILD_DATA_DIR}/lib/hornbeam" python)
endif()
