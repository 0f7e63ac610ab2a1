add_subdirectory(AMD/Double)
add_subdirectory(CUDA/Double)
add_subdirectory(Fuzz)
add_subdirectory(unit)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(HEDDLE_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
if(HEDDLE_BUILD_PYTHON)
  set(HEDDLE_VENV_PYTHON ${Python_EXECUTABLE})
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check
  COMMAND heddle-runtime-tests --gtest_brief=1
  COMMAND ${HEDDLE_LIT} -sv --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS heddle heddle-cuda-double heddle-hip-double heddle-opt heddle-runtime-tests
          heddle_plugin libheddle
  USES_TERMINAL)
if(HEDDLE_BUILD_PYTHON)
  add_dependencies(check _native)
endif()
