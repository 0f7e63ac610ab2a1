cmake_minimum_required(VERSION 4.4)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Run, check and ship MLIR GPU programs on any machine")

# The linters configure a build with Clang.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Heddle needs GCC 16, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(HEDDLE_BUILD_TESTS "Build the tests" ON)
option(HEDDLE_BUILD_PYTHON "Build the Python package, with nanobind" OFF)
set(HEDDLE_SANITIZE "" CACHE STRING "Build only the runtime and its tests, with these sanitizers")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_STANDARD 23)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
add_compile_options(-Wall -Wextra -Wno-unused-parameter
  # It fires on the unused inline storage of LLVM's vectors.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Heddle needs MLIR 22, not ${LLVM_VERSION}: set MLIR_DIR")
endif()
find_library(HEDDLE_SLEEF_LIBRARY sleef REQUIRED)

# Users' machines need not have the C++ library of GCC 16.
set(HEDDLE_SELF_CONTAINED -static-libstdc++ -static-libgcc)
set(HEDDLE_HIDE_CXX LINKER:--exclude-libs,ALL,--version-script=${PROJECT_SOURCE_DIR}/cmake/HideCxx.map)

if(HEDDLE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=${HEDDLE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HEDDLE_SANITIZE})
  # A sanitizer must see the calls of the C++ library.
  unset(HEDDLE_SELF_CONTAINED)
  add_subdirectory(runtime)
  add_subdirectory(test/unit)
  return()
endif()

add_subdirectory(runtime)

include(cmake/AddHeddle.cmake)
add_subdirectory(include/heddle)
add_subdirectory(lib)
add_subdirectory(tools)
if(HEDDLE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Packaging.cmake)
add_custom_target(gpu-bundle
  COMMAND ${PROJECT_SOURCE_DIR}/bench/gpu/bundle.py --build ${PROJECT_BINARY_DIR}
          --llvm ${LLVM_TOOLS_BINARY_DIR}/..
  DEPENDS heddle
  USES_TERMINAL)
if(HEDDLE_BUILD_TESTS)
  add_subdirectory(test)
endif()
