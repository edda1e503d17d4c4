#include "clang-plugin/compile/toolchain/Ptx.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Paths.h"
#include "core/Subprocess.h"
#include "core/Text.h"
#include "passes/gpu/evaluator/Builtins.h"
#include "passes/source/Assertions.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanelint {

using namespace llvm;

namespace {

bool isHarmless(StringRef word) {
  return all_of(word, [](char c) { return isAlnum(c) || StringRef("_./+=@:%- ").contains(c); });
}

/// The flags of the preprocessor and the language, as nvcc spells them.
Arguments languageFlags(const Build &build, StringRef directory) {
  Arguments flags;
  for (ArrayRef<std::string> rest = build.clangFlags; !rest.empty();) {
    StringRef flag = rest.consume_front();
    if (flag.consume_front("-std=") && flag.contains("++"))
      flags.push_back(text("-std=c++{0}", flag.take_back(2)));
    for (const StringRef name : {"-D", "-U", "-I", "-isystem", "-iquote", "-include"}) {
      if (!flag.consume_front(name))
        continue;
      const StringRef value =
          flag.empty() && !rest.empty() ? StringRef(rest.consume_front()) : flag;
      const bool isFolder = name == "-I" || name == "-isystem" || name == "-iquote";
      flags.insert(flags.end(), {name == "-iquote" ? "-I" : name.str(),
                                 isFolder ? canonicalPath(value, directory) : value.str()});
      break;
    }
  }
  return flags;
}

void optimize(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager calls;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(module, modules);
}

} // namespace

Expected<std::string> ptxFromNvcc(StringRef toolkit, const Build &build,
                                  const CompileCommand &command, StringRef gpu, unsigned seconds) {
  Arguments words = languageFlags(build, command.directory);
  // A debug build's spills would say nothing of the code that ships.
  copy_if(build.nvccFlags, std::back_inserter(words), [](StringRef flag) { return flag != "-G"; });
  words.insert(words.end(),
               {text("-arch={0}", gpu), "-w", "--expt-relaxed-constexpr", "--extended-lambda",
                "-ptx", "-o", "-", "-x", "cu", command.namedFile()});
  for (const StringRef word : words)
    if (!isHarmless(word) || (word.contains(' ') && !word.starts_with('/')))
      return failure("nvcc would hand '{0}' to a shell", word);
  if (const std::error_code error = sys::fs::set_current_path(command.directory))
    return failure("cannot enter '{0}': {1}", command.directory, error.message());
  words.insert(words.begin(), toolkitProgram(toolkit, "nvcc"));
  auto done = runProgram(words, "", seconds);
  if (!done || done->status != 0)
    return failure("nvcc failed: {0}", done ? done->complaint() : toString(done.takeError()));
  return std::move(done->out);
}

Expected<std::string> ptxFromModule(const Module &module, StringRef toolkit, StringRef gpu) {
  InitializeAllAsmPrinters();
  const std::unique_ptr<Module> copy = CloneModule(module);
  switchAssertions(*copy, false);
  StripDebugInfo(*copy);
  SMDiagnostic problem;
  auto library = getLazyIRFileModule(text("{0}/nvvm/libdevice/libdevice.10.bc", toolkit), problem,
                                     copy->getContext());
  if (!library)
    return failure("the toolkit's libdevice cannot be read: {0}", problem.getMessage());
  library->setTargetTriple(copy->getTargetTriple());
  library->setDataLayout(copy->getDataLayout());
  if (Linker::linkModules(*copy, std::move(library), Linker::LinkOnlyNeeded))
    return failure("the toolkit's libdevice cannot be linked");
  internalizeModule(*copy, [](const GlobalValue &value) {
    return isa<Function>(value)
               ? isKernel(cast<Function>(value))
               : !isSharedVariable(cast<GlobalVariable>(*value.getAliaseeObject()));
  });

  std::string error;
  const llvm::Target *backEnd = TargetRegistry::lookupTarget(copy->getTargetTriple(), error);
  if (!backEnd)
    return createStringError(error);
  const std::unique_ptr<TargetMachine> machine(backEnd->createTargetMachine(
      copy->getTargetTriple(), gpu, "+ptx90", TargetOptions(), std::nullopt));
  optimize(*copy, *machine);
  SmallString<0> ptx;
  raw_svector_ostream stream(ptx);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
  passes.run(*copy);
  return ptx.str().str();
}

} // namespace lanelint
