find_package(GTest REQUIRED)

# One program for each layer's folder, named test_<layer>.
file(GLOB layers CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(layer ${layers})
  file(GLOB tests CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(tests)
    add_executable(test_${layer} ${tests})
    target_include_directories(test_${layer} PRIVATE ${PROJECT_SOURCE_DIR}/src .)
    target_compile_options(test_${layer} PRIVATE -O0)
    target_link_libraries(test_${layer} PRIVATE hornbeam hornbeam_dependencies GTest::gmock GTest::gtest_main)
    add_test(NAME ${layer} COMMAND test_${layer} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()
