file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(hornbeam_cli ${cli_sources})
set_target_properties(hornbeam_cli PROPERTIES OUTPUT_NAME hornbeam)
target_include_directories(hornbeam_cli PRIVATE .)
target_compile_definitions(hornbeam_cli PRIVATE HORNBEAM_VERSION="${PROJECT_VERSION}")
# The hot loops are all in the library, and CLI11 and JSON are slow to optimise.
target_compile_options(hornbeam_cli PRIVATE -O1)
target_link_libraries(hornbeam_cli PRIVATE hornbeam fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
