#include "passes/plugin/Checks.h"

#include "core/Gpus.h"
#include "core/NotAnalyzed.h"
#include "core/Suppression.h"
#include "core/Text.h"
#include "passes/cpu/hazards/Hazards.h"
#include "passes/gpu/dialects/Dialects.h"
#include "passes/gpu/evaluator/Builtins.h"
#include "passes/gpu/hazards/Hazards.h"
#include "passes/plugin/IrFacts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <chrono>

namespace lanelint {

using namespace llvm;

namespace {

/// Every compile pays for the evaluator, which gets this fraction of its usual steps.
constexpr unsigned kBudgetDivisor = 16;

std::vector<JudgedGpu> gpusOf(const Module &module, const Settings &settings, Report &report) {
  std::vector<std::string> named;
  for (const Function &function : module)
    if (const StringRef gpu = function.getFnAttribute("target-cpu").getValueAsString();
        isKernel(function) && !isClangsDefault(gpu))
      named.push_back(gpu.str());
  return chooseGpus(named, settings.gpu, defaultGpuOf(dialectOf(module)), report.notices);
}

/// The evaluator expects NVIDIA's math library as declarations.
void unlinkMathLibrary(Module &module) {
  for (Function &function : module)
    if (function.getName().starts_with("__nv_") && !function.getSubprogram())
      function.deleteBody();
}

} // namespace

Report checkKernels(Module &module, const Settings &settings) {
  using Clock = std::chrono::steady_clock;
  Report report;
  if (!settings.anyEnabled(Processor::Gpu))
    return report;
  // What is left of the time limit is for handing in the results.
  const auto deadline = Clock::now() + std::chrono::milliseconds(settings.timeoutSeconds * 850ULL);
  unlinkMathLibrary(module);
  const SourceFacts facts = readSourceFacts(module);
  const SourceMap source(facts);
  const std::vector<JudgedGpu> gpus = gpusOf(module, settings, report);
  const KernelFactsByName kernels = readKernelFacts(module, source);
  for (const JudgedGpu &gpu : gpus) {
    const std::unique_ptr<Module> copy = &gpu != &gpus.back() ? CloneModule(module) : nullptr;
    Report own = analyzeKernels(
        copy ? *copy : module, kernels, source, *gpu.model, settings,
        [&] { return Clock::now() > deadline; }, kBudgetDivisor);
    own.normalize();
    report.append(std::move(own));
  }
  joinFindings(report.findings, gpus);
  for (Finding &finding : report.findings) {
    if (isNotAnalyzed(finding))
      continue;
    // The launch that the compiler has compiled elsewhere may well rule that size out.
    if (const auto *fault = std::any_cast<SyncFault>(&finding.facts);
        fault && !fault->witness.sizes.empty())
      finding.level = Level::Note;
    finding.assumptions.emplace_back(
        "any grid and arguments are possible, as the pass plugin sees no launch");
  }
  return report;
}

Report checkVectorCode(Module &module, const Settings &settings) {
  const SourceFacts facts = readSourceFacts(module);
  Report report{.findings = findVectorHazards(module, SourceMap(facts), settings)};
  for (Finding &finding : report.findings)
    finding.assumptions.emplace_back("no assert that NDEBUG has removed rules this out");
  return report;
}

void filterFindings(Report &report, const Settings &settings) {
  report.keepPlaces([&](const Location &where) { return !settings.excludes(where.file); });
  report.normalize();
  settings.applyTo(report.findings);
  append_range(report.notices, dropSuppressed(report.findings, [&](StringRef file) {
                 const auto buffer = MemoryBuffer::getFile(file);
                 if (!buffer)
                   report.notices.push_back(
                       text("NOLINT comments are not honoured in {0}, which cannot be read", file));
                 return buffer ? (*buffer)->getBuffer().str() : "";
               }));
}

} // namespace lanelint
