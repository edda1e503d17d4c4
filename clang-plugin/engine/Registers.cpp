#include "clang-plugin/engine/Registers.h"

#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "clang-plugin/compile/toolchain/Ptx.h"
#include "core/Target.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>

namespace lanelint {

using llvm::StringRef;

void Registers::find(const Request &request, const Build &build, StringRef gpu,
                     const llvm::Module &module, const KernelFactsByName &kernels,
                     Assembler::Deadline deadline) {
  // A database must not get a program of its own choice run.
  const std::string toolkit =
      build.cudaPath == kNoToolkit ? "" : findToolkit(request.cudaPath, /*inCommand=*/"");
  if (toolkit.empty() || !llvm::sys::fs::can_execute(toolkitProgram(toolkit, "ptxas"))) {
    whyNone_ = request.cudaPath == kNoToolkit ? "no toolkit is used" : "ptxas is not installed";
    return;
  }
  const std::string arch = withSuffix(gpu, build.gpus);
  // Half of the time that is left stays for the analysis.
  const auto now = std::chrono::steady_clock::now();
  const Assembler::Deadline limit = now + (deadline - now) / 2;
  const auto add = [&](llvm::Expected<std::string> ptx, std::string source,
                       bool isEstimate = false) {
    auto assembler =
        ptx ? Assembler::assemble(toolkit, std::move(*ptx), arch, build, limit) : ptx.takeError();
    if (assembler)
      sources_.push_back({std::move(*assembler), std::move(source), isEstimate});
    else
      whyNone_ = toString(assembler.takeError());
    ranLate_ = std::chrono::steady_clock::now() + std::chrono::seconds(1) > limit;
  };

  if (build.compiler == Compiler::Clang || build.forFrontend) {
    add(ptxFromModule(module, toolkit, arch), "ptxas, on Clang's code");
    return;
  }
  if (llvm::all_of(request.buffers, [](const auto &buffer) {
        return buffer.second == contentsOf(buffer.first, {});
      }))
    add(ptxFromNvcc(toolkit, build, request.command, arch, secondsUntil(limit)),
        text("ptxas, on nvcc's code{0}",
             llvm::is_contained(build.nvccFlags, "-G") ? " without -G" : ""));
  else
    whyNone_ = "nvcc cannot read unsaved text";
  if (!sources_.empty())
    whyNone_ = "nvcc names the kernel differently";
  if (!ranLate_ && llvm::any_of(llvm::make_first_range(kernels), [&](StringRef name) {
        return sources_.empty() || !sources_.front().assembler->kernel(name, 0);
      }))
    add(ptxFromModule(module, toolkit, arch),
        text("estimated by ptxas on Clang's code, because {0}", whyNone_), /*isEstimate=*/true);
}

void Registers::describe(KernelFactsByName &kernels) const {
  for (auto &[name, facts] : kernels) {
    const auto source = llvm::find_if(
        sources_, [&](const auto &each) { return each.assembler->kernel(name, 0).has_value(); });
    facts.assemblySource = source == sources_.end() ? whyNone_ : source->description;
    facts.assemblyIsEstimate = source != sources_.end() && source->isEstimate;
    if (source != sources_.end())
      facts.assemble = [assembler = source->assembler, name](unsigned cap) {
        return assembler->kernel(name, cap);
      };
  }
}

} // namespace lanelint
