add_library(heddle-cuda-double SHARED Driver.cpp)
set_target_properties(heddle-cuda-double PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cuda-double)
