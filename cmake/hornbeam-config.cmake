include(CMakeFindDependencyMacro)
find_dependency(Iconv)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/hornbeam-targets.cmake")
