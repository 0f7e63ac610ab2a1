add_executable(heddle heddle/heddle.cpp)
target_link_libraries(heddle PRIVATE HeddleDriver HeddleStaticMLIR)
# At a fixed address, there is nothing to relocate at start-up.
target_link_options(heddle PRIVATE -no-pie)
foreach(shell bash fish)
  add_custom_command(TARGET heddle POST_BUILD COMMAND heddle completion ${shell} > completion.${shell})
endforeach()

add_executable(heddle-opt heddle-opt/heddle-opt.cpp)
target_link_libraries(heddle-opt PRIVATE HeddleDriver HeddleSharedMLIR)

add_library(heddle_plugin MODULE heddle-plugin/Plugin.cpp)
target_link_libraries(heddle_plugin PRIVATE HeddleDriver HeddleSharedMLIR)
target_precompile_headers(heddle_plugin REUSE_FROM HeddlePrecompiled)

set_target_properties(heddle PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(heddle-opt heddle_plugin PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib;${LLVM_LIBRARY_DIR}" DEFINE_SYMBOL "")
