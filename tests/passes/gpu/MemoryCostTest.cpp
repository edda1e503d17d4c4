#include "passes/gpu/evaluator/MemoryCost.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

const Target &hopper() { return llvm::cantFail(findTarget("sm_90")); }

WarpRequest strided(Space space, unsigned bytes, std::int64_t stride, std::uint64_t start = 4096) {
  WarpRequest request{space, AccessOp::Load, bytes, 0xffffffff};
  for (unsigned lane = 0; lane < 32; ++lane)
    request.addresses[lane] = start + lane * stride;
  return request;
}

TEST(MemoryCost, ReproducesEverySharedPatternCountedOnAnH100) {
  const auto rows = readTable("tests/fixtures/cases/shared-memory-h100.tsv");
  ASSERT_EQ(rows.size(), 562U);
  for (const auto &row : rows) {
    WarpRequest request{Space::Shared, row.at("op") == "load" ? AccessOp::Load : AccessOp::Store,
                        static_cast<unsigned>(std::stoi(row.at("bytes")))};
    unsigned lane = 0;
    for (const llvm::StringRef offset : llvm::split(row.at("byte_offset_of_each_lane"), ' ')) {
      request.active |= static_cast<LaneMask>(llvm::to_integer(offset, request.addresses[lane], 10))
                        << lane;
      ++lane;
    }
    EXPECT_EQ(requestCost(request, hopper()).actual, std::stod(row.at("counter")))
        << row.at("op") << " of " << row.at("bytes") << ": " << row.at("byte_offset_of_each_lane");
  }
}

TEST(MemoryCost, FollowsTheProfilerOnAsynchronousCopies) {
  const auto rows = readTable("tests/fixtures/cases/async-copies-h200.tsv");
  ASSERT_EQ(rows.size(), 352U);
  unsigned exact = 0;
  for (const auto &row : rows) {
    const auto side = [&](Space space, AccessOp op, const char *column) {
      WarpRequest request{
          space,      op, static_cast<unsigned>(std::stoi(row.at("bytes"))),
          0xffffffff, {}, row.at("level") == "cg" ? Transfer::BypassingCopy : Transfer::Copy};
      unsigned lane = 0;
      for (const llvm::StringRef offset : llvm::split(row.at(column), ' '))
        llvm::to_integer(offset, request.addresses[lane++], 10);
      return request;
    };
    const WarpRequest read = side(Space::Global, AccessOp::Load, "global_offsets");
    const WarpRequest write = side(Space::Shared, AccessOp::Store, "shared_offsets");
    EXPECT_EQ(copyCost(read, write.addresses, hopper()), std::stoul(row.at("sectors")));
    exact += copyCost(write, read.addresses, hopper()) == std::stoul(row.at("wavefronts")) ? 1 : 0;
  }
  EXPECT_GE(exact, 318U);
}

TEST(MemoryCost, CountsSectors) {
  const auto cost = [](const WarpRequest &request) {
    const Figures figures = requestCost(request, hopper());
    return std::pair(figures.actual, figures.ideal);
  };
  EXPECT_EQ(cost(strided(Space::Global, 4, 4)), std::pair(4.0, 4.0));
  EXPECT_EQ(cost(strided(Space::Global, 4, 4, 4100)), std::pair(5.0, 4.0));
  EXPECT_EQ(cost(strided(Space::Global, 4, -4, 4092)), std::pair(4.0, 4.0));
  EXPECT_EQ(cost(strided(Space::Global, 4, 0)), std::pair(1.0, 1.0));
  EXPECT_EQ(cost(strided(Space::Global, 1, 3)), std::pair(3.0, 1.0));
  EXPECT_EQ(cost(strided(Space::Global, 16, 1024)), std::pair(32.0, 16.0));
}

TEST(MemoryCost, ExtraPhasesAreNoConflict) {
  WarpRequest sparse = strided(Space::Shared, 16, 16);
  sparse.op = AccessOp::Store;
  sparse.active = 0x000f000f;
  EXPECT_EQ(requestCost(sparse, hopper()).ratio(), 2);
  EXPECT_FALSE(hasBankConflict(sparse, hopper()));
  EXPECT_TRUE(hasBankConflict(strided(Space::Shared, 4, 8), hopper()));
}

TEST(Targets, AreFoundUnderEverySpelling) {
  for (const char *name : {"sm_100", "sm_100f", "compute_100a", "sm_103"})
    EXPECT_EQ(llvm::cantFail(findTarget(name)).name, "sm_100");
  EXPECT_EQ(errorOf(findTarget("sm90")), "unknown GPU 'sm90'; did you mean 'sm_90'?");
}

} // namespace
} // namespace lanelint
