find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${bindings})
target_link_libraries(_core PRIVATE hornbeam)
target_compile_definitions(_core PRIVATE HORNBEAM_VERSION="${PROJECT_VERSION}")
# nanobind optimises for size, which suits glue but not the loops that visit every cell.
set_source_files_properties(bindings/arrow_cells.cpp bindings/table.cpp bindings/text_cells.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)

# A development build completes the package where it lies, so that PYTHONPATH=python imports it.
if(NOT SKBUILD)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/hornbeam)
endif()

# The module's types are read from the module itself, so that they cannot drift from the bindings.
add_custom_command(
  TARGET _core
  POST_BUILD
  COMMAND ${Python_EXECUTABLE} -m nanobind.stubgen -q -i $<TARGET_FILE_DIR:_core> -m _core -o
          $<TARGET_FILE_DIR:_core>/_core.pyi
  VERBATIM)
