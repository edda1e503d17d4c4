#include "passes/source/Heat.h"

#include "core/Text.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/ProfileData/InstrProfReader.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace lanelint {

using namespace llvm;

namespace {

using Counts = std::map<std::pair<std::string, unsigned>, std::uint64_t>;

struct CountPass : PassInfoMixin<CountPass> {
  const SourceMap &source;
  Counts &counts;

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    const BlockFrequencyInfo &frequencies = analyses.getResult<BlockFrequencyAnalysis>(function);
    Counts own;
    for (const BasicBlock &block : function)
      if (const auto count = frequencies.getBlockProfileCount(&block))
        for (const Instruction &instruction : block)
          if (const Location where = source.place(instruction)) {
            std::uint64_t &most = own[{where.file, where.line}];
            most = std::max(most, *count);
          }
    // Inlined copies share out the count of their original.
    for (const auto &[line, count] : own)
      counts[line] += count;
    return PreservedAnalyses::all();
  }
};

} // namespace

void noteLastLines(Report &report, const SourceMap &source) {
  const auto &statements = source.facts().statements;
  const auto note = [&](auto &item) {
    if (const auto own = statements.find(item.where); own != statements.end())
      item.lastLine = own->second.whole.end.line;
  };
  llvm::for_each(report.findings, note);
  llvm::for_each(report.loops, note);
}

void measureHeat(std::vector<Finding> &findings, RunPipeline runPipeline, const SourceMap &source) {
  Counts counts;
  runPipeline([&](PassBuilder &builder) {
    builder.registerVectorizerStartEPCallback([&](FunctionPassManager &passes, OptimizationLevel) {
      passes.addPass(CountPass{{}, source, counts});
    });
  });
  for (Finding &finding : findings) {
    const auto &[file, line, column] = finding.where;
    for (const auto &[place, count] :
         make_range(counts.lower_bound({file, line}),
                    counts.upper_bound({file, std::max(line, finding.lastLine)})))
      finding.heat = std::max(finding.heat.value_or(0), count);
  }
}

Expected<std::string> profileFlag(StringRef profile) {
  auto reader = IndexedInstrProfReader::create(profile, *vfs::getRealFileSystem());
  if (!reader)
    return failure("cannot use the profile '{0}': {1}; 'llvm-profdata merge' makes one from the "
                   ".profraw files of a run",
                   profile, toString(reader.takeError()));
  return text("-fprofile-use={0}", profile);
}

void nameAsInProfile(Module &module, StringRef profile) {
  const auto reader =
      expectedToOptional(IndexedInstrProfReader::create(profile, *vfs::getRealFileSystem()));
  if (!reader)
    return;
  std::string best;
  size_t longest = 0;
  for (const NamedInstrProfRecord &record : **reader) {
    const auto [file, function] = record.Name.rsplit(';');
    const size_t shared =
        std::ranges::mismatch(reverse(file), reverse(module.getSourceFileName())).in1 -
        std::make_reverse_iterator(file.end());
    if (shared > longest && module.getFunction(function) &&
        sys::path::filename(file) == sys::path::filename(module.getSourceFileName())) {
      best = file;
      longest = shared;
    }
  }
  if (!best.empty())
    module.setSourceFileName(best);
}

} // namespace lanelint
