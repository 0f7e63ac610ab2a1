cmake_minimum_required(VERSION 4.4)
project(Saxpy C)

find_package(Heddle REQUIRED)
add_executable(compiling compiling.c)
target_link_libraries(compiling PRIVATE Heddle::heddle)
