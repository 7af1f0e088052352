find_package(Threads REQUIRED)
find_package(hwy 1.2 REQUIRED)
find_package(Taskflow REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(CLI11 REQUIRED)
find_package(utf8proc REQUIRED)
find_package(ZLIB REQUIRED)

add_library(hornbeam_dependencies INTERFACE)
target_link_libraries(
  hornbeam_dependencies
  INTERFACE hwy::hwy hwy::hwy_contrib Taskflow::Taskflow Eigen3::Eigen fmt::fmt
            nlohmann_json::nlohmann_json FastFloat::fast_float utf8proc::utf8proc ZLIB::ZLIB Threads::Threads)
# Kernels are compiled for AVX-512, AVX2 and the baseline only: each further target costs as much build time
# again and gains little. Scalable vectors cannot be members of a struct, so Arm uses NEON.
target_compile_definitions(
  hornbeam_dependencies
  INTERFACE
    "HWY_DISABLED_TARGETS=(HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3|HWY_ALL_SVE|HWY_RVV)")
