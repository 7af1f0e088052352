# A sanitizer build keeps assertions, checks the standard containers' bounds, and stops at the first finding.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
add_compile_options(-fsanitize=${HORNBEAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${HORNBEAM_SANITIZE})

# libFuzzer comes with Clang. Only the layers that read input report coverage, which would slow the others.
if(HORNBEAM_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(can_fuzz ON)
  file(GLOB_RECURSE readers CONFIGURE_DEPENDS src/io/*.cpp src/data/*.cpp src/model/*.cpp src/base/text*.cpp)
  set_source_files_properties(${readers} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
