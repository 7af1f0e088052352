add_custom_target(tests)

add_library(test_dependencies INTERFACE)
target_include_directories(test_dependencies INTERFACE ${PROJECT_SOURCE_DIR}/src .)
# The time goes into compiling the tests, not into running their own code.
target_compile_options(test_dependencies INTERFACE -O0)
target_link_libraries(test_dependencies INTERFACE hornbeam hornbeam_dependencies GTest::gmock GTest::gtest_main)

# ThreadSanitizer runs only the tests with one of these words in their names.
set(threaded_words Thread Executor)
function(keep_threaded_files list)
  list(JOIN threaded_words | words)
  foreach(file ${${list}})
    file(STRINGS ${file} names REGEX "^TEST.*(${words})")
    if(NOT names)
      list(REMOVE_ITEM ${list} ${file})
    endif()
  endforeach()
  return(PROPAGATE ${list})
endfunction()

# One program for each layer's folder, named test_<layer>.
file(GLOB layers CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(layer ${layers})
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(HORNBEAM_SANITIZE STREQUAL thread)
    keep_threaded_files(sources)
    list(JOIN threaded_words "*:*" patterns)
    set(filter "--gtest_filter=*${patterns}*")
  endif()
  if(sources)
    add_executable(test_${layer} ${sources})
    target_link_libraries(test_${layer} PRIVATE test_dependencies)
    if(precompiled_headers AND first_test)
      target_precompile_headers(test_${layer} REUSE_FROM ${first_test})
    elseif(precompiled_headers)
      target_precompile_headers(test_${layer} PRIVATE ${precompiled_headers} <gmock/gmock.h>)
      set(first_test test_${layer})
    endif()
    add_dependencies(tests test_${layer})
    add_test(NAME ${layer} COMMAND test_${layer} ${filter} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

if(NOT HORNBEAM_SANITIZE)
  add_test(NAME package
           COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${PROJECT_SOURCE_DIR}/tests/package/check.cmake)
endif()
