// The emulated warp instructions, against the examples and rules of the PTX
// ISA.

#include "Support.h"
#include "heddle/Runtime/PtxAbi.h"

#include <bit>
#include <limits>

namespace heddle::test {
namespace {

using Results = std::vector<uint32_t>;
constexpr uint32_t kAll = UINT32_MAX;

Results onLanes(int64_t count, const std::function<uint32_t(uint32_t)> &body) {
  Results results(count);
  TestKernel(kFibers, [&](const Context &c) {
    results[c.threadId[0]] = body(c.threadId[0]);
  }).launch(shapeOf(1, count));
  return results;
}

/// The sources of the first eight lanes.
Results shuffle(ptx::ShuffleMode mode, uint32_t b, uint32_t c) {
  Results results = onLanes(32, [&](uint32_t lane) {
    bool isInRange = false;
    return heddlePtxShuffle(kWhere, kAll, mode, lane, b, c, &isInRange);
  });
  results.resize(8);
  return results;
}

TEST(Ptx, AShuffleOutOfRangeKeepsItsOwnValue) {
  EXPECT_EQ(shuffle(ptx::Up, 2, 0), (Results{0, 1, 0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(shuffle(ptx::Down, 2, 5), (Results{2, 3, 4, 5, 4, 5, 6, 7}));
  EXPECT_EQ(shuffle(ptx::Butterfly, 4, 5), (Results{4, 5, 2, 3, 0, 1, 2, 3}));
  EXPECT_EQ(shuffle(ptx::Index, 35, 31), Results(8, 3));
}

TEST(Ptx, TheClampOfUpIsTheLowestSource) {
  EXPECT_EQ(shuffle(ptx::Up, 1, 3), (Results{0, 1, 2, 3, 3, 4, 5, 6}));
}

TEST(Ptx, ASegmentMaskSplitsTheWarp) {
  constexpr uint32_t kFours = (32 - 4) << 8;
  EXPECT_EQ(shuffle(ptx::Up, 1, kFours), (Results{0, 0, 1, 2, 4, 4, 5, 6}));
  EXPECT_EQ(shuffle(ptx::Down, 1, kFours | 31),
            (Results{1, 2, 3, 3, 5, 6, 7, 7}));
  EXPECT_EQ(shuffle(ptx::Index, 1, kFours | 31),
            (Results{1, 1, 1, 1, 5, 5, 5, 5}));
}

TEST(Ptx, DisjointMasksRunApart) {
  auto sum = [](uint32_t lane) {
    return heddlePtxRedux(kWhere, lane < 3 ? 0b00111 : 0b11000, ptx::Add, lane);
  };
  EXPECT_EQ(onLanes(5, sum), (Results{3, 3, 3, 7, 7}));
}

TEST(Ptx, LanesThatHaveExitedAreNotWaitedFor) {
  auto vote = [](uint32_t lane) {
    return lane == 1 ? 0 : heddlePtxBallot(kWhere, kAll, lane != 2);
  };
  EXPECT_EQ(onLanes(4, vote), (Results{0b1001, 0, 0b1001, 0b1001}));
}

TEST(Ptx, OnlyTheNaNFormsOfReduxSpreadIt) {
  auto reduce = [](ptx::ReduxKind kind) {
    return onLanes(3, [&](uint32_t lane) {
      float values[] = {0.0F, std::numeric_limits<float>::quiet_NaN(), -0.0F};
      return heddlePtxRedux(kWhere, kAll, kind,
                            std::bit_cast<uint32_t>(values[lane]));
    })[0];
  };
  EXPECT_EQ(reduce(ptx::FMin), 0x80000000);
  EXPECT_EQ(reduce(ptx::FMax), 0U);
  EXPECT_EQ(reduce(ptx::FMaxNaN), 0x7FFFFFFFU);
}

TEST(Ptx, AMaskMustHaveTheLaneItself) {
  auto vote = [](uint32_t) { return heddlePtxBallot(kWhere, 0b01, 1); };
  EXPECT_FAILS(onLanes(2, vote), "op.mlir:1:2: error: lane 1 .* leaves it out");
}

TEST(Ptx, LanesThatCanNeverMeetAreAnError) {
  auto part = [](uint32_t lane) {
    return lane ? heddlePtxBallot(kWhere, kAll, 1)
                : heddlePtxRedux(kWhere, kAll, ptx::Add, 1);
  };
  EXPECT_FAILS(onLanes(2, part), "op.mlir:1:2: error: ");
}

TEST(Ptx, AnAlignedBarrierMustBeOneInstruction) {
  auto part = [](bool isAligned) {
    return onLanes(2, [&](uint32_t lane) {
      heddlePtxBarrier(kWhere, lane ? 1 : 2, isAligned);
      return 7;
    });
  };
  EXPECT_EQ(part(false), Results(2, 7));
  EXPECT_FAILS(part(true), "different barriers");
}

} // namespace
} // namespace heddle::test
