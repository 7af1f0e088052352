cmake_minimum_required(VERSION 3.25)
project(loans LANGUAGES CXX)

find_package(hornbeam 0.1 REQUIRED)

add_executable(loans loans.cpp)
target_link_libraries(loans PRIVATE hornbeam::hornbeam)
