# fuzz.sh builds these with Clang. The target gives the linters their flags.
add_library(HeddleFuzzers OBJECT EXCLUDE_FROM_ALL OldSpellings.cpp Values.cpp)
target_link_libraries(HeddleFuzzers PRIVATE HeddleMLIR)
target_include_directories(HeddleFuzzers PRIVATE ${PROJECT_SOURCE_DIR}/lib)
