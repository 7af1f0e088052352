cmake_minimum_required(VERSION 3.25)
project(hornbeam VERSION 0.1.0 LANGUAGES CXX)

option(HORNBEAM_TESTS "Build the C++ tests" OFF)
option(HORNBEAM_PYTHON "Build the Python module" OFF)
set(HORNBEAM_SANITIZE "" CACHE STRING "A value for -fsanitize: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Fused multiply-adds would make a model depend on the processor that fitted it.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # false alarms on joining strings: GCC bug 105329
endif()

include(cmake/Dependencies.cmake)
if(HORNBEAM_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(hornbeam STATIC ${sources})
target_include_directories(hornbeam PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:include> PRIVATE src)
target_compile_features(hornbeam INTERFACE cxx_std_20)
target_link_libraries(hornbeam PRIVATE $<BUILD_INTERFACE:hornbeam_dependencies>)
target_precompile_headers(hornbeam PRIVATE ${precompiled_headers})
set_property(SOURCE src/render/report.cpp PROPERTY COMPILE_DEFINITIONS HORNBEAM_VERSION="${PROJECT_VERSION}")

# Each front end and the tests describe themselves.
foreach(part cli python)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
if(HORNBEAM_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/fuzz)
endif()
include(cmake/Install.cmake)
