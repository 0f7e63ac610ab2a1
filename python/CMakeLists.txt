# The Python package. In the build folder, it is python/heddle.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS Native.cpp)
target_link_libraries(_native PRIVATE libheddle)
target_link_options(_native PRIVATE ${HEDDLE_SELF_CONTAINED} ${HEDDLE_HIDE_CXX})
set_target_properties(_native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/heddle INSTALL_RPATH $ORIGIN/lib)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/heddle)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS heddle/*.py*)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()

install(TARGETS _native DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
