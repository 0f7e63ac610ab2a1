add_executable(heddle heddle/heddle.cpp)
target_link_libraries(heddle PRIVATE HeddleDriver HeddleStaticMLIR)

add_executable(heddle-opt heddle-opt/heddle-opt.cpp)
target_link_libraries(heddle-opt PRIVATE HeddleDriver HeddleSharedMLIR)
