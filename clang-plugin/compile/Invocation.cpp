#include "clang-plugin/compile/Invocation.h"

#include "clang-plugin/compile/toolchain/OwnClang.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>

namespace lanelint {

using namespace clang;
namespace vfs = llvm::vfs;

namespace {

/// The driver checks some flags, and the description of the processor the others.
bool isAccepted(const FrontendJob &job) {
  ErrorLog errors;
  const auto files = vfs::getRealFileSystem();
  const auto invocation = invocationFor(job, files, errors);
  if (!invocation || !errors.empty())
    return false;
  DiagnosticOptions options;
  const auto diagnostics = CompilerInstance::createDiagnostics(*files, options, &errors, false);
  const IntrusiveRefCntPtr<TargetInfo> target =
      TargetInfo::CreateTargetInfo(*diagnostics, invocation->getTargetOpts());
  return target && errors.empty();
}

} // namespace

std::shared_ptr<CompilerInvocation> invocationFor(const FrontendJob &job,
                                                  const IntrusiveRefCntPtr<vfs::FileSystem> &files,
                                                  ErrorLog &errors) {
  const std::string driver = clangDriver();
  std::vector<const char *> arguments;
  if (!job.forFrontend)
    arguments = {driver.c_str(),
                 job.language == Language::C || job.language == Language::OpenCl
                     ? "--driver-mode=gcc"
                     : "--driver-mode=g++",
                 "--no-default-config"};
  for (const std::string &flag : job.flags)
    arguments.push_back(flag.c_str());
  arguments.insert(arguments.end(),
                   {"-fsyntax-only", "-w", "-x", languageName(job.language), job.file.c_str()});
  DiagnosticOptions options;
  const auto diagnostics = CompilerInstance::createDiagnostics(*files, options, &errors, false);
  if (!job.forFrontend)
    return createInvocation(arguments, {.Diags = diagnostics, .VFS = files});
  auto invocation = std::make_shared<CompilerInvocation>();
  return CompilerInvocation::CreateFromArgs(*invocation, arguments, *diagnostics) ? invocation
                                                                                  : nullptr;
}

void dropRefusedFlags(FrontendJob &job) {
  const auto isSuspect = [](StringRef flag) {
    return flag.starts_with("-m") || flag.starts_with("-f");
  };
  if (llvm::none_of(job.flags, isSuspect) || isAccepted(job))
    return;
  FrontendJob trial = job;
  llvm::erase_if(trial.flags, isSuspect);
  if (!isAccepted(trial))
    return;
  // Each is tried with those before it that were kept, since two may only clash together.
  for (size_t index = 0; index < job.flags.size();) {
    if (isSuspect(job.flags[index]))
      trial.flags.insert(trial.flags.begin() + static_cast<std::ptrdiff_t>(index),
                         job.flags[index]);
    if (!isSuspect(job.flags[index]) || isAccepted(trial)) {
      ++index;
      continue;
    }
    for (Arguments *flags : {&trial.flags, &job.flags})
      flags->erase(flags->begin() + static_cast<std::ptrdiff_t>(index));
  }
}

} // namespace lanelint
