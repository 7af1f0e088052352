# Installs the build, moves the installation, and uses it as an outsider would: runs the program, and builds and
# runs examples/cpp. Takes SOURCE, BUILD and COMPILER.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(work "${BUILD}/package-test")
set(prefix "${work}/moved")
file(REMOVE_RECURSE "${work}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --component native --prefix "${work}/installed")
file(RENAME "${work}/installed" "${prefix}")

run("${CMAKE_COMMAND}" -S "${SOURCE}/examples/cpp" -B "${work}/example" "-DCMAKE_PREFIX_PATH=${prefix}"
    "-DCMAKE_CXX_COMPILER=${COMPILER}")
run("${CMAKE_COMMAND}" --build "${work}/example")
run("${work}/example/loans" "${SOURCE}/examples/loans.csv" "${work}/loans.hb")
if(NOT output MATCHES "chance of default is 0\\.0[0-9]+")
  message(FATAL_ERROR "The example should find the first loan safe")
endif()

run("${prefix}/bin/hornbeam" show "${work}/loans.hb")
if(NOT output MATCHES "CreditScore")
  message(FATAL_ERROR "The installed program should print the example's tree")
endif()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${prefix}/bin/hornbeam" RESOLVED_DEPENDENCIES_VAR libraries)
foreach(library ${libraries})
  cmake_path(IS_PREFIX prefix "${library}" NORMALIZE installed)
  if(NOT installed AND NOT library MATCHES "^/(usr/)?lib")
    message(FATAL_ERROR "The installation depends on ${library}, which is neither its own nor the system's")
  endif()
endforeach()
