// The GPUs whose models are published, and runs for several GPUs at once.
#include "core/Gpus.h"
#include "core/Occupancy.h"
#include "passes/gpu/evaluator/MemoryCost.h"
#include "tests/support/HostSupport.h"

#include <llvm/ADT/Sequence.h>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;
using Groups = std::vector<std::set<unsigned>>;

/// As the published tables were found: two lanes are in one phase if they conflict when they use
/// different words of one bank.
Groups phasesByConflict(StringRef gpu, unsigned bytes, AccessOp op = AccessOp::Load) {
  const Target &target = llvm::cantFail(findTarget(gpu));
  std::set<std::set<unsigned>> groups;
  for (const unsigned lane : llvm::seq(target.warpSize)) {
    std::set<unsigned> group{lane};
    for (const unsigned other : llvm::seq(target.warpSize)) {
      WarpRequest request{Space::Shared, op, bytes, LaneMask{1} << lane | LaneMask{1} << other};
      request.addresses[other] = 1024;
      if (requestCost(request, target).ratio() > 1)
        group.insert(other);
    }
    groups.insert(group);
  }
  return {groups.begin(), groups.end()};
}

Groups runs(unsigned count, unsigned length) {
  Groups groups(count);
  for (const unsigned lane : llvm::seq(count * length))
    groups[lane / length].insert(lane);
  return groups;
}

/// From the first lanes of runs of four, repeated for each 32 lanes.
Groups quads(const std::vector<std::vector<unsigned>> &starts, unsigned halves) {
  Groups groups;
  for (const unsigned half : llvm::seq(halves))
    for (const std::vector<unsigned> &phase : starts) {
      groups.emplace_back();
      for (const unsigned start : phase)
        for (const unsigned lane : llvm::seq(4U))
          groups.back().insert(32 * half + start + lane);
    }
  return groups;
}

TEST(AmdPhases, AreThoseThatWerePublished) {
  const std::vector<std::vector<unsigned>> paired{{0, 20}, {4, 16}, {8, 28}, {12, 24}};
  const std::map<std::string, std::array<Groups, 3>> tables{
      {"gfx90a", {runs(2, 32), runs(4, 16), quads(paired, 2)}},
      {"gfx942", {runs(2, 32), runs(4, 16), quads(paired, 2)}},
      {"gfx950", {runs(1, 64), runs(2, 32), quads({{0, 12, 20, 24}, {4, 8, 16, 28}}, 2)}},
      {"gfx1100", {runs(1, 32), runs(2, 16), quads(paired, 1)}},
      {"gfx1201", {runs(1, 32), runs(2, 16), runs(4, 8)}}};
  for (const auto &[gpu, byWidth] : tables)
    for (const auto [index, groups] : llvm::enumerate(byWidth))
      EXPECT_THAT(phasesByConflict(gpu, 4U << index), UnorderedElementsAreArray(groups))
          << gpu << " " << (4 << index);
  EXPECT_EQ(phasesByConflict("gfx942", 16, AccessOp::Store), runs(8, 8));
}

TEST(AmdPhases, Gfx950HasTwiceTheBanks) {
  WarpRequest request{Space::Shared, AccessOp::Load, 4, 0b11};
  request.addresses[1] = 128;
  EXPECT_EQ(requestCost(request, llvm::cantFail(findTarget("gfx942"))).actual, 2);
  EXPECT_EQ(requestCost(request, llvm::cantFail(findTarget("gfx950"))).actual, 1);
}

std::vector<std::string> chosen(const Arguments &inCommand, StringRef asked) {
  std::vector<std::string> notices;
  std::vector<std::string> models;
  for (const JudgedGpu &gpu : chooseGpus(inCommand, asked, "sm_90", notices))
    models.push_back(gpu.model->name);
  return models;
}

TEST(GpuChoice, FollowsTheCommandUnlessAListOrAnotherFamilyIsAskedFor) {
  EXPECT_THAT(chosen({"sm_80"}, "sm_120"), ElementsAre("sm_80"));
  EXPECT_THAT(chosen({"sm_80"}, "gfx942"), ElementsAre("gfx942"));
  EXPECT_THAT(chosen({"sm_80"}, "sm_75, gfx1100,sm_75"), ElementsAre("sm_75", "gfx1100"));
  EXPECT_THAT(chosen({"gfx90a:xnack+", "gfx1100", "gfx1101"}, ""),
              ElementsAre("gfx90a", "gfx1100"));
  EXPECT_THAT(chosen({"gfx90a", "gfx1100"}, "gfx1100"), ElementsAre("gfx1100"));
  std::vector<std::string> notices;
  EXPECT_EQ(chooseGpus({"gfx90a", "gfx908"}, "", "sm_90", notices).at(0).name, "gfx90a");
  EXPECT_EQ(chooseGpus({"gfx90a", "gfx908"}, "gfx908", "sm_90", notices).at(0).name, "gfx908");
  EXPECT_THAT(chosen({"gfx9-4-generic"}, ""), ElementsAre("gfx942"));
  EXPECT_THAT(chosen({"gfx1030"}, ""), ElementsAre("gfx1100"));
  EXPECT_THAT(chosen({"native", "amdgcnspirv"}, ""), ElementsAre("sm_90"));
  EXPECT_THAT(toString(checkGpus("sm_90,gfx924")), HasSubstr("gfx924"));
  EXPECT_THAT(toString(checkGpus("sm_90,")), HasSubstr("GPU"));
}

class SeveralGpus : public Sandbox {
protected:
  [[nodiscard]] Outcome lint(StringRef rest) const {
    return shell(text("lanelint --no-cache --cuda-path=none {0}", rest));
  }
};

TEST_F(SeveralGpus, AFindingSaysWhereItHolds) {
  write("k.cu", readFile(sourcePath("tests/fixtures/cases/gpu-divergence/odd_even_warps.cu")));
  write(".lanelint.yaml", "gpu: [sm_90, gfx942, gfx1100, gfx90a]\n");
  const Report report = lint("report --format=json k.cu -- -arch=sm_80").report();
  ASSERT_THAT(briefs(report), ElementsAre("4 warning simt-divergent-branch"));
  const Finding &finding = report.findings.front();
  EXPECT_THAT(finding.gpus, ElementsAre("gfx942", "gfx90a"));
  EXPECT_EQ(finding.evidence.front(),
            "it holds on gfx942 and gfx90a, but not on sm_90 and gfx1100");
  EXPECT_THAT(finding.assumptions, Contains(HasSubstr("gfx90a comes from published")));
  EXPECT_EQ(report.kernels.size(), 4U);
  EXPECT_EQ(report.accesses.size(), 8U);
  EXPECT_EQ(lint("--gpu=sm_90,gfx1100 k.cu").status, 0);
}

TEST_F(SeveralGpus, AFixSuitsThemAll) {
  write("k.cu", kTileKernel);
  EXPECT_THAT(lint("--gpu=sm_90 --diff k.cu").out, HasSubstr("tile[32][32 + 1]"));
  EXPECT_THAT(lint("--gpu=ascend950 --diff k.cu").out, HasSubstr("tile[32][32 + 2]"));
  EXPECT_EQ(lint("--gpu=sm_90,gfx942,gfx1201 --fix k.cu").status, 0);
  write("k.cu", kTileKernel);
  const Report both = lint("--gpu=sm_90,ascend950 --format=json k.cu").report();
  EXPECT_THAT(both.findings.at(0).evidence, Contains(HasSubstr("on ascend950: 16-way")));
  for (const Fix &fix : both.findings.at(0).fixes)
    EXPECT_THAT(fix.title, Not(HasSubstr("pad")));
}

TEST(GpuChoice, AnUnlistedGpuTakesTheNearestModel) {
  for (const auto &[gpu, model] : std::map<std::string, std::string>{{"sm_61", "sm_70"},
                                                                     {"sm_95", "sm_90"},
                                                                     {"sm_130", "sm_120"},
                                                                     {"gfx803", "gfx908"},
                                                                     {"gfx906", "gfx908"},
                                                                     {"gfx90c", "gfx90a"},
                                                                     {"gfx1010", "gfx1100"},
                                                                     {"gfx11-generic", "gfx1100"},
                                                                     {"gfx1250", "gfx1201"}}) {
    std::vector<std::string> notices;
    EXPECT_EQ(chooseGpus({gpu}, "", kDefaultGpu, notices).front().model->name, model) << gpu;
  }
}

TEST(Targets, HaveThePublishedLimits) {
  const auto warps = [](StringRef gpu, const BlockNeeds &needs) {
    return occupancyOf(needs, llvm::cantFail(findTarget(gpu))).warps;
  };
  EXPECT_EQ(warps("gfx908", {.threads = 256, .registers = 24}), 4 * 10U);
  EXPECT_EQ(warps("gfx90a", {.threads = 256, .registers = 24}), 4 * 8U);
  EXPECT_EQ(warps("gfx1100", {.threads = 128, .registers = 96}), 4 * 16U);
  for (const char *smaller : {"gfx1102", "gfx1103", "gfx1150"})
    EXPECT_EQ(warps(smaller, {.threads = 128, .registers = 96}), 4 * 10U);
  EXPECT_EQ(warps("ascend950", {.threads = 32, .sharedBytes = 216 << 10}), 1U);
  EXPECT_EQ(warps("ascend950", {.threads = 32, .sharedBytes = 217 << 10}), 0U);
}

TEST(Targets, OnlyGlobalAccessesHave32BytesFromSm100On) {
  const auto widths = [](const char *gpu) {
    std::set<std::pair<Space, unsigned>> found;
    for (const AccessRecord &access : analyzeText("a.cu", R"(__global__ void k(double4_32a *data) {
  __shared__ double4_32a held[64];
  held[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = held[63 - threadIdx.x];
})",
                                                  {}, {.fixes = false, .gpu = gpu})
                                          .accesses)
      found.emplace(access.space, access.bytes);
    return found;
  };
  EXPECT_THAT(widths("sm_90"),
              ElementsAre(std::pair(Space::Global, 16U), std::pair(Space::Shared, 16U)));
  EXPECT_THAT(widths("sm_100"),
              ElementsAre(std::pair(Space::Global, 32U), std::pair(Space::Shared, 16U)));
}

TEST(BlockDepth, IsLimitedWhereTheModelSaysSo) {
  const StringRef source = "__global__ void k(float *x) { x[threadIdx.z] = 0; }\n"
                           "void run(float *x) { k<<<1, dim3(1, 1, 128)>>>(x); }\n";
  EXPECT_THAT(briefs(analyzeText("k.cu", source, {}, {.gpu = "sm_80"})),
              ElementsAre("2 error simt-launch-limit"));
  EXPECT_THAT(briefs(analyzeText("k.cu", source, {}, {.gpu = "gfx942"})), IsEmpty());
  for (const Target &target : allTargets())
    EXPECT_EQ(target.maxBlockDepth == 64U, target.name.starts_with("sm_")) << target.name;
}

TEST(UnmeasuredGpu, GetsAdviceAsNotesOnly) {
  const StringRef source = "__global__ void total(const float *in, float *sum) {\n"
                           "  atomicAdd(sum, in[blockIdx.x * 256 + threadIdx.x]);\n}\n"
                           "void run(float *in) { total<<<1024, 256>>>(in, in); }\n";
  EXPECT_THAT(briefs(analyzeText("k.cu", source, {}, {})),
              ElementsAre("2 warning simt-atomic-contention"));
  EXPECT_THAT(briefs(analyzeText("k.cu", source, {}, {.gpu = "gfx942"})), IsEmpty());
}

} // namespace
} // namespace lanelint
