// The entry point of -fpass-plugin and of opt.
#include "core/LlvmVersion.h"
#include "passes/plugin/Session.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace lanelint {

using namespace llvm;

namespace {

/// One step of a session, as a pass that changes nothing.
struct Step : PassInfoMixin<Step> {
  std::function<void(Module &, ModuleAnalysisManager &)> act;

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const {
    act(module, analyses);
    return PreservedAnalyses::all();
  }
  static StringRef name() { return "lanelint"; }
  static bool isRequired() { return true; }
};

void registerPasses(PassBuilder &builder) {
  const auto session = std::make_shared<Session>(builder);
  builder.registerPipelineStartEPCallback([=](ModulePassManager &passes, OptimizationLevel) {
    passes.addPass(Step{{}, [=](Module &module, auto &) { session->checkEarly(module); }});
  });
  builder.registerOptimizerEarlyEPCallback(
      [=](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
        session->expectWatch();
        passes.addPass(Step{{}, std::bind_front(&Session::watchLoops, session)});
      });
  builder.registerOptimizerLastEPCallback(
      [=](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(Step{{}, [=](Module &module, auto &) { session->endWatch(module); }});
      });
  builder.registerPipelineParsingCallback(
      [=](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "lanelint")
          passes.addPass(Step{{}, std::bind_front(&Session::checkAll, session)});
        else if (name == "print<lanelint-warps>")
          passes.addPass(Step{{}, [=](Module &module, auto &) { session->printWarps(module); }});
        else
          return false;
        return true;
      });
}

} // namespace

/// LLVM's `PassPluginLibraryInfo`. Before LLVM 22 the caller has no room for the last field, so
/// this is built in place, and leaves that field alone for such a caller.
struct PluginInfo { // NOLINT(misc-use-internal-linkage): the entry point returns it.
  static constexpr unsigned kFirstWithCodeGenHook = 22;

  explicit PluginInfo(unsigned host)
      : apiVersion(host < kFirstWithCodeGenHook ? 1 : LLVM_PLUGIN_API_VERSION),
        registerCallbacks(suitsHost("lanelint-passes.so") ? registerPasses : [](PassBuilder &) {}) {
    if (host >= kFirstWithCodeGenHook)
      codeGenHook = nullptr;
  }
  PluginInfo(const PluginInfo &) = delete;

  std::uint32_t apiVersion;
  const char *name = "lanelint";
  const char *version = LANELINT_VERSION;
  void (*registerCallbacks)(PassBuilder &);
  void *codeGenHook;
};
static_assert(sizeof(PluginInfo) == sizeof(PassPluginLibraryInfo));

// NOLINTNEXTLINE(misc-use-internal-linkage): LLVM looks it up by the name that it is given here.
PluginInfo describePlugin() asm("llvmGetPassPluginInfo");
PluginInfo describePlugin() { return PluginInfo(hostLlvmVersion()); }

} // namespace lanelint
