#include "clang-plugin/compile/Preambles.h"

#include "clang-plugin/compile/ErrorLog.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/PrecompiledPreamble.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/PCHContainerOperations.h>

namespace lanelint {

using namespace clang;

namespace {
/// Both sides of two CUDA files.
constexpr size_t kMostPreambles = 4;
constexpr size_t kMostKeys = 32;
} // namespace

void Preambles::attach(StringRef key, std::unique_ptr<llvm::MemoryBuffer> main,
                       CompilerInvocation &invocation,
                       IntrusiveRefCntPtr<llvm::vfs::FileSystem> &files) {
  const PreambleBounds bounds = ComputePreambleBounds(invocation.getLangOpts(), *main, 0);
  if (bounds.Size == 0 && invocation.getPreprocessorOpts().Includes.empty())
    return;
  const std::string whole = (key + main->getBuffer().take_front(bounds.Size)).str();
  const auto known =
      llvm::find_if(entries_, [&](const Entry &entry) { return entry.key == whole; });
  if (known == entries_.end()) {
    entries_.push_front({whole});
    entries_.resize(std::min(entries_.size(), kMostKeys));
    return;
  }
  entries_.splice(entries_.begin(), entries_, known);
  Entry &entry = entries_.front();
  if (!entry.failed &&
      (!entry.preamble || !entry.preamble->CanReuse(invocation, *main, bounds, *files))) {
    entry.preamble.reset();
    size_t held = 0;
    for (Entry &other : entries_)
      if (other.preamble && ++held >= kMostPreambles)
        other.preamble.reset();
    // Otherwise the templates that the headers use are instantiated anew for each parse.
    CompilerInvocation eager(invocation);
    eager.getLangOpts().PCHInstantiateTemplates = true;
    ErrorLog errors;
    PreambleCallbacks callbacks;
    auto built = PrecompiledPreamble::Build(
        eager, main.get(), bounds,
        CompilerInstance::createDiagnostics(*files, invocation.getDiagnosticOpts(), &errors, false),
        files, std::make_shared<PCHContainerOperations>(), /*StoreInMemory=*/true, "", callbacks);
    entry.failed = !built || !errors.empty();
    if (!entry.failed)
      entry.preamble = std::make_shared<PrecompiledPreamble>(std::move(*built));
  }
  // The compiler takes over the buffer.
  if (entry.preamble)
    entry.preamble->AddImplicitPreamble(invocation, files, main.release());
}

} // namespace lanelint
