add_library(heddle-hip-double SHARED Runtime.cpp)
target_link_libraries(heddle-hip-double PRIVATE heddle-cuda-double)
set_target_properties(heddle-hip-double PROPERTIES
  OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hip-double)
