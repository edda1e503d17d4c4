#include "passes/plugin/Session.h"

#include "core/SettingsFile.h"
#include "core/Text.h"
#include "passes/cpu/hazards/MemoryOp.h"
#include "passes/gpu/evaluator/Builtins.h"
#include "passes/plugin/Checks.h"
#include "passes/plugin/HostCommand.h"
#include "passes/plugin/IrFacts.h"
#include "passes/plugin/Printing.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using namespace llvm;

namespace {

/// A fork's answer is the text to print, and each notice after one of these.
constexpr char kNoticeMark = '\0';

bool isForGpu(const Module &module) {
  const Triple &triple = module.getTargetTriple();
  return triple.isNVPTX() || triple.isAMDGPU() || triple.isSPIROrSPIRV();
}

bool hasLoops(const Module &module) {
  return !isForGpu(module) && any_of(module, [](const Function &function) {
    return any_of(function, [](const BasicBlock &block) { return loopClosedBy(block).first; });
  });
}

bool hasVectorCode(const Module &module) {
  return any_of(module, [](const Function &function) {
    return any_of(instructions(function), intrinsics::reachesIntoArray);
  });
}

/// Source locations alone make the back end work out where variables live, although there are none.
/// That is 3% of a compile, and LLVM's older way to do it sees at once that nothing is wanted.
void skipVariableTracking(const Module &module) {
  cl::Option *newerWay = cl::getRegisteredOptions().lookup("experimental-debug-variable-locations");
  // The range leaves out the units that have only locations.
  if (newerWay && newerWay->getNumOccurrences() == 0 && module.debug_compile_units().empty())
    newerWay->addOccurrence(0, newerWay->ArgStr, "false");
}

} // namespace

void Session::sayOnce(const Module &module, StringRef notice) {
  if (said_.insert(notice.str()).second)
    errs() << text("{0}: lanelint: {1}\n", module.getSourceFileName(), notice);
}

bool Session::isLocated(const Module &module) {
  if (any_of(module, std::mem_fn(&Function::getSubprogram)))
    return true;
  if (all_of(module, std::mem_fn(&Function::isDeclaration)) && !isForGpu(module))
    return false;
  // The host side of a CUDA file leaves it to the device side to say so.
  if (isForGpu(module) || !is_contained(hostArguments(), "-fcuda-include-gpubinary"))
    sayOnce(module, "nothing was analyzed, because there are no source locations; compile with "
                    "-Rpass=lanelint, which adds them and leaves the object file as it is");
  return false;
}

std::optional<ForkedCompiler> Session::split(const Module &module, StringRef subject) {
  auto forked = ForkedCompiler::split();
  if (!forked) {
    print(forked.takeError(), module, subject);
    return std::nullopt;
  }
  if (forked->isCopy()) {
    fork_ = *forked;
    const std::string file = mainFileOf(module);
    if (Error error = loadNearestSettings(sys::path::parent_path(file)).moveInto(settings_))
      answer({.notices = {"nothing was analyzed: " + toString(std::move(error))}},
             describeFindings);
    if (settings_.excludes(file))
      fork_->answer("");
    ForkedCompiler::limit(settings_.timeoutSeconds);
  }
  return *forked;
}

void Session::print(Expected<std::string> result, const Module &module, StringRef subject) {
  if (!result) {
    sayOnce(module, text("{0} not analyzed: {1}", subject, toString(result.takeError())));
    return;
  }
  const auto parts = to_vector(llvm::split(*result, kNoticeMark));
  errs() << parts.front();
  for (const StringRef notice : drop_begin(parts))
    sayOnce(module, notice);
}

bool Session::enterFork(const Module &module, StringRef subject) {
  const std::optional<ForkedCompiler> forked = split(module, subject);
  if (forked && !forked->isCopy())
    print(forked->await(), module, subject);
  return fork_.has_value();
}

void Session::answer(Report report, std::string (*describe)(const Report &)) {
  filterFindings(report, settings_);
  std::string result = describe(report);
  for (const std::string &notice : report.notices)
    result += kNoticeMark + notice;
  fork_->answer(result);
}

void Session::checkEarly(Module &module) {
  if (fork_ || std::exchange(checkedEarly_, true) || !isLocated(module))
    return;
  skipVariableTracking(module);
  if (isForGpu(module)) {
    if (any_of(module, isKernel) && enterFork(module, "kernels were"))
      answer(checkKernels(module, settings_), describeFindings);
  } else if (any_of(module, isKernel)) {
    sayOnce(module, "kernels were not analyzed: code for a CPU does not tell the kinds of memory "
                    "apart; compile with --target=spir64");
  } else if (hasVectorCode(module) && enterFork(module, "vector code was")) {
    answer(checkVectorCode(module, settings_), describeFindings);
  }
}

void Session::startWatch(Module &module, ModuleAnalysisManager &analyses) {
  PassInstrumentationCallbacks *callbacks = builder_.getPassInstrumentationCallbacks();
  if (!settings_.anyEnabled(Processor::Cpu))
    fork_->answer("");
  if (!callbacks)
    answer({.notices = {"loops were not analyzed: this program does not show its pipeline"}},
           describeFindings);
  watch_.emplace(module,
                 analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                 *callbacks, settings_);
}

void Session::watchLoops(Module &module, ModuleAnalysisManager &analyses) {
  if (!fork_ && !std::exchange(checkedLoops_, true) && hasLoops(module))
    watcher_ = split(module, "loops were");
  PassInstrumentationCallbacks *callbacks = builder_.getPassInstrumentationCallbacks();
  if (fork_)
    startWatch(module, analyses);
  else if (watcher_ && callbacks)
    listener_.emplace(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                      *callbacks);
}

void Session::endWatch(const Module &module) {
  if (!fork_ && watcher_)
    print(std::exchange(watcher_, {})->await(listener_ ? listener_->encode() : ""), module,
          "loops were");
  if (!watch_)
    return;
  const HeardVerdicts heard =
      assumesPipeline_ ? HeardVerdicts() : VectorizerListener::decode(fork_->listen());
  Report report = watch_->conclude(assumesPipeline_ ? nullptr : &heard);
  if (assumesPipeline_)
    for (Finding &finding : report.findings)
      finding.assumptions.emplace_back("the module goes on to be optimized as by -O2");
  answer(std::move(report), describeFindings);
}

void Session::checkAll(Module &module, ModuleAnalysisManager &analyses) {
  checkEarly(module);
  if (watchExpected_ || std::exchange(checkedLoops_, true) || !hasLoops(module) ||
      !enterFork(module, "loops were"))
    return;
  assumesPipeline_ = true;
  for (Function &function : module)
    if (function.hasOptNone()) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
    }
  // Like every default pipeline, this one has the plugin's passes in it.
  builder_.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, analyses);
  llvm_unreachable("the fork ends with its watch");
}

void Session::printWarps(Module &module) {
  if (fork_)
    return;
  if (!isForGpu(module) || none_of(module, isKernel)) {
    sayOnce(module, "there are no GPU kernels in this module; --cuda-device-only gives them");
  } else if (isLocated(module) && enterFork(module, "kernels were")) {
    // The evaluator's results do not hang on the rules.
    settings_.disabled.clear();
    answer(checkKernels(module, settings_), describeWarps);
  }
}

} // namespace lanelint
