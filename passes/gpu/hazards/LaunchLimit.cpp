// simt-launch-limit: the GPU refuses a launch for its block, its grid or its shared memory.
#include "core/Text.h"
#include "passes/gpu/dialects/Dialects.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

struct Refusal {
  std::string asked;
  std::string limit;
  const char *advice;
};

std::optional<Refusal> checkBlock(const KernelSummary &kernel) {
  if (!kernel.askedBlock)
    return std::nullopt;
  const Shape &block = *kernel.askedBlock;
  const Target &target = *kernel.target;
  const unsigned bound = maxThreadsOf(kernel.control.program->function);
  Refusal refusal{text("a block of {0} threads", shapeName(block)), "",
                  "launch smaller blocks, and more of them"};
  if (bound != 0 && volume(block) > bound)
    refusal.limit = text("its __launch_bounds__ allow at most {0} threads", bound);
  else if (volume(block) > target.maxBlockThreads)
    refusal.limit = text("a block has at most {0} threads", target.maxBlockThreads);
  else if (target.maxBlockDepth && block[2] > *target.maxBlockDepth)
    refusal.limit = text("a block has at most {0} threads along z", *target.maxBlockDepth);
  return refusal.limit.empty() ? std::nullopt : std::optional(refusal);
}

bool isCuda(const KernelSummary &kernel) {
  return dialectOf(*kernel.control.program->function.getParent()) == Dialect::Cuda;
}

std::optional<Refusal> checkGrid(const KernelSummary &kernel) {
  constexpr std::array<std::int64_t, 3> kLongest{std::numeric_limits<int>::max(), 65535, 65535};
  for (const auto [side, longest, axis] :
       llvm::zip(kernel.askedGrid, kLongest, llvm::StringRef("xyz")))
    if (isCuda(kernel) && side && *side > static_cast<double>(longest))
      return Refusal{text("{0:f0} blocks along {1}", *side, axis),
                     text("a grid has at most {0} along {1}", longest, axis),
                     "put the longest side along x, or let each block loop over several"};
  return std::nullopt;
}

std::optional<Refusal> checkShared(const KernelSummary &kernel) {
  const std::uint64_t dynamic = kernel.resources.dynamicSharedBytes.value_or(0);
  const std::uint64_t bytes = kernel.sharedBytes + dynamic;
  const std::string asked = text("{0} bytes of {1}", bytes, kernel.words.sharedMemory);
  if (const std::uint64_t most = sharedBytesFitting(1, *kernel.target); bytes > most)
    return Refusal{asked, text("a block has at most {0}", most), "use smaller tiles"};
  if (isCuda(kernel) && dynamic > 0 && bytes > kDefaultSharedBytes && !kernel.facts->mayOptIn)
    return Refusal{asked,
                   text("a block has at most {0} unless the host asks for more, which nothing in "
                        "this file does",
                        kDefaultSharedBytes),
                   "before the launch, call cudaFuncSetAttribute with "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize"};
  return std::nullopt;
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  for (const auto checker : {checkBlock, checkGrid, checkShared})
    if (const auto refusal = kernel.launchIsDoubtful ? std::nullopt : checker(kernel)) {
      findings.add({.level = Level::Error,
                    .where = kernel.launch ? kernel.launch : kernel.facts->where,
                    .function = kernel.name,
                    .message = text("with {0}, '{1}' cannot be launched on {2}", refusal->asked,
                                    foldTemplates(kernel.name), kernel.target->name),
                    .evidence = {refusal->limit},
                    .advice = {refusal->advice},
                    .severity = 1});
      return;
    }
}

const Registered<KernelRule> kRule({kSimtLaunchLimit, check});

} // namespace
} // namespace lanelint
