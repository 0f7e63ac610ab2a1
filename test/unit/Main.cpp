// Runs the runtime's tests.

#include <gtest/gtest.h>

int main(int argc, char **argv) {
  // The runtime's threads do not survive a plain fork.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
