find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_executable(heddle-runtime-tests
  CallTest.cpp
  ErrorTest.cpp
  ExternalsTest.cpp
  LaunchTest.cpp
  Main.cpp
  MemoryTest.cpp
  OrderingTest.cpp
  PtxTest.cpp
  ReferenceEngineTest.cpp)
target_link_libraries(heddle-runtime-tests
  PRIVATE heddle_runtime GTest::gtest Threads::Threads)
# The tests spend their time in the library, and build faster this way.
target_compile_options(heddle-runtime-tests PRIVATE -O0)
# Some divide by zero or overflow a stack on purpose, as compiled programs do.
target_compile_options(heddle-runtime-tests PRIVATE
  -fno-sanitize=integer-divide-by-zero -fstack-clash-protection)
