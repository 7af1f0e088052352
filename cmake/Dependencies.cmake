# The C++ libraries. Each is an installed one that is new enough; else conda-forge's, where micromamba or conda
# is on the PATH; else the upstream release. The last two are installed into HORNBEAM_DEPENDENCY_DIR, so all
# three ways end in the same find_package.

include(FetchContent)

set(HORNBEAM_DEPENDENCY_DIR "${PROJECT_BINARY_DIR}/dependencies"
    CACHE PATH "Where missing libraries are installed; several builds may share it")
list(PREPEND CMAKE_PREFIX_PATH "${HORNBEAM_DEPENDENCY_DIR}/conda" "${HORNBEAM_DEPENDENCY_DIR}/upstream")

set(dependencies)
macro(depend_on name least)
  list(APPEND dependencies ${name})
  set(${name}_LEAST ${least})
  cmake_parse_arguments(${name} "" "" "CONDA;GIT;OPTIONS" ${ARGN})
endmacro()

depend_on(hwy 1.4 CONDA libhwy=1.4.0 GIT https://github.com/google/highway 1.4.0
          OPTIONS -DHWY_ENABLE_TESTS=OFF -DHWY_ENABLE_EXAMPLES=OFF)
depend_on(Taskflow 4.0 CONDA taskflow=4.0.0 GIT https://github.com/taskflow/taskflow v4.0.0
          OPTIONS -DTF_BUILD_TESTS=OFF -DTF_BUILD_EXAMPLES=OFF)
depend_on(Eigen3 5.0 CONDA eigen=5.0.1 GIT https://gitlab.com/libeigen/eigen 5.0.1
          OPTIONS -DEIGEN_BUILD_BLAS=OFF -DEIGEN_BUILD_LAPACK=OFF -DEIGEN_BUILD_DOC=OFF -DEIGEN_BUILD_DEMOS=OFF)
depend_on(fmt 12.0 CONDA fmt=12.2.0 GIT https://github.com/fmtlib/fmt 12.2.0
          OPTIONS -DFMT_TEST=OFF -DFMT_DOC=OFF -DFMT_MODULE=OFF)
depend_on(nlohmann_json 3.11 CONDA nlohmann_json=3.12.0 GIT https://github.com/nlohmann/json v3.12.0
          OPTIONS -DJSON_BuildTests=OFF)
depend_on(FastFloat 8.1 CONDA fast_float=8.1.0 GIT https://github.com/fastfloat/fast_float v8.1.0)
depend_on(CLI11 2.7 CONDA cli11=2.7.2 GIT https://github.com/CLIUtils/CLI11 v2.7.2
          OPTIONS -DCLI11_BUILD_TESTS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_DOCS=OFF)
depend_on(utf8proc 2.11 CONDA libutf8proc=2.11.3 GIT https://github.com/JuliaStrings/utf8proc v2.11.3)
depend_on(simdutf 8.2 CONDA simdutf=8.2.0 GIT https://github.com/simdutf/simdutf v8.2.0
          OPTIONS -DSIMDUTF_TESTS=OFF -DSIMDUTF_TOOLS=OFF)
depend_on(zlib-ng 2.3 CONDA zlib-ng=2.3.3 GIT https://github.com/zlib-ng/zlib-ng 2.3.3
          OPTIONS -DZLIB_COMPAT=OFF)
if(HORNBEAM_TESTS)
  depend_on(GTest 1.12 CONDA gtest=1.17.0 gmock=1.17.0 GIT https://github.com/google/googletest v1.17.0)
endif()

macro(find_missing)
  set(missing)
  foreach(name ${dependencies})
    find_package(${name} ${${name}_LEAST} CONFIG QUIET)
    if(NOT ${name}_FOUND)
      list(APPEND missing ${name})
    endif()
  endforeach()
endmacro()

function(install_from_conda)
  find_program(conda NAMES micromamba conda NO_CACHE)
  set(packages)
  foreach(name ${ARGN})
    list(APPEND packages ${${name}_CONDA})
  endforeach()
  if(NOT conda OR NOT packages)
    return()
  endif()
  set(prefix "${HORNBEAM_DEPENDENCY_DIR}/conda")
  set(verb create)
  if(EXISTS "${prefix}/conda-meta")
    set(verb install)
  endif()
  message(STATUS "Installing from conda-forge: ${packages}")
  # --no-deps leaves out conda's own C++ runtime, so the link fails here if the system's will not do.
  execute_process(COMMAND "${conda}" ${verb} --yes --quiet --no-deps --override-channels --channel conda-forge
                          --prefix "${prefix}" ${packages} RESULT_VARIABLE failed)
  if(failed)
    message(WARNING "${conda} could not install them; building the upstream releases instead")
  endif()
endfunction()

function(install_from_upstream name repository tag)
  message(STATUS "Building ${name} ${tag} from ${repository}")
  # A subdirectory that does not exist has the source fetched without joining this build.
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source BINARY_DIR binary)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${binary}" -G "${CMAKE_GENERATOR}" --no-warn-unused-cli
            "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
            "-DCMAKE_INSTALL_PREFIX=${HORNBEAM_DEPENDENCY_DIR}/upstream" -DCMAKE_BUILD_TYPE=Release
            -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF ${${name}_OPTIONS}
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${binary}" --parallel ${cores} --target install
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED) # part of the C library on Linux
find_missing()
if(missing)
  install_from_conda(${missing})
  find_missing()
endif()
if(missing)
  foreach(name ${missing})
    install_from_upstream(${name} ${${name}_GIT})
  endforeach()
  find_missing()
endif()
if(missing)
  message(FATAL_ERROR "These libraries could be neither found nor installed: ${missing}")
endif()

# Those with compiled code that a system may lack, in link order. They are installed along with Hornbeam.
set(bundled_libraries hwy::hwy_contrib hwy::hwy fmt::fmt utf8proc::utf8proc simdutf::simdutf zlib-ng::zlib)
# Its one definition is for programs that choose between zlib.h and zlib-ng.h, and no header reads it.
set_property(TARGET zlib-ng::zlib PROPERTY INTERFACE_COMPILE_DEFINITIONS)

add_library(hornbeam_dependencies INTERFACE)
target_link_libraries(
  hornbeam_dependencies
  INTERFACE hwy::hwy hwy::hwy_contrib Taskflow::Taskflow Eigen3::Eigen fmt::fmt
            nlohmann_json::nlohmann_json FastFloat::fast_float utf8proc::utf8proc simdutf::simdutf zlib-ng::zlib
            Iconv::Iconv Threads::Threads)
# Kernels are compiled for AVX-512, AVX2 and the baseline only: each further target costs as much build time
# again and gains little. Scalable vectors cannot be members of a struct, so Arm uses NEON.
target_compile_definitions(
  hornbeam_dependencies
  INTERFACE
    "HWY_DISABLED_TARGETS=(HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3|HWY_ALL_SVE|HWY_RVV)")
