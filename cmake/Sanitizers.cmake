# A sanitizer build keeps assertions, checks the standard containers' bounds, and stops at the first finding.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
add_compile_options(-fsanitize=${HORNBEAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${HORNBEAM_SANITIZE})

# Parsing these is half the cost of such a build. The release build does without, so that it finds missing includes.
set(precompiled_headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <random> <ranges>
                        <thread> <unordered_map> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# libFuzzer comes with Clang. Only the layers that read input report coverage, which would slow the others.
if(HORNBEAM_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(can_fuzz ON)
  file(GLOB_RECURSE readers CONFIGURE_DEPENDS src/io/*.cpp src/data/*.cpp src/model/*.cpp src/base/text*.cpp)
  # What -fsanitize=fuzzer-no-link turns on; that flag itself would not match the precompiled header.
  set_property(SOURCE ${readers} PROPERTY COMPILE_OPTIONS
               -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,indirect-calls)
endif()

# Every SIMD target shares data between threads in the same way, so one is enough to find a race.
if(HORNBEAM_SANITIZE STREQUAL thread)
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
endif()
