// Where clangd calls into lanelint. The linker's --wrap sends a call of X to __wrap_X, and one of
// __real_X to X. A member function takes its object as the first parameter.
#include "core/Catalogue.h"
#include "core/Paths.h"
#include "tools/lanelint-clangd/Database.h"
#include "tools/lanelint-clangd/Server.h"
#include "tools/lanelint-clangd/Symbols.h"

#include <clang-tidy/ClangTidyOptions.h>
#include <clang-tidy/GlobList.h>
#include <llvm/ADT/StringExtras.h>

using clang::tidy::ClangTidyOptions;
using llvm::StringRef;
namespace tooling = clang::tooling;

namespace lanelint {

using TidyProvider = llvm::function_ref<void(ClangTidyOptions &, StringRef)>;
using DatabasePointer = std::unique_ptr<tooling::CompilationDatabase>;

// NOLINTBEGIN(misc-use-internal-linkage): the linker calls them.

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of declarations.
#define LANELINT_HOOK(symbol, Result, name, parameters)                                            \
  Result real##name parameters asm("__real_" symbol);                                              \
  Result hook##name parameters asm("__wrap_" symbol);                                              \
  Result hook##name parameters

/// A rule is on unless a glob other than `-*` turns it off.
LANELINT_HOOK(LANELINT_TIDY_OPTIONS, ClangTidyOptions, TidyOptions,
              (TidyProvider provider, StringRef file)) {
  ClangTidyOptions options = realTidyOptions(provider, file);
  std::string checks = options.Checks.value_or("");
  std::ranges::replace(checks, '\n', ',');
  std::string named = "lanelint-*";
  for (const StringRef glob : llvm::split(checks, ','))
    if (!glob.trim(" \t\r-*").empty())
      named += "," + glob.str();
  const clang::tidy::GlobList globs(named);
  for (const RuleInfo &rule : allRules())
    checks += (globs.contains("lanelint-" + rule.name) ? ",lanelint-" : ",-lanelint-") + rule.name;
  options.Checks = checks;
  return options;
}

/// clangd skips the checks that it has not timed.
LANELINT_HOOK(LANELINT_IS_FAST_CHECK, std::optional<bool>, IsFastCheck, (StringRef check)) {
  return check.starts_with("lanelint-") ? true : realIsFastCheck(check);
}

LANELINT_HOOK(LANELINT_INFER_COMMANDS, DatabasePointer, InferCommands, (DatabasePointer listed)) {
  const tooling::CompilationDatabase &entries = *listed;
  return lendingDatabase(entries, realInferCommands(std::move(listed)));
}

LANELINT_HOOK(LANELINT_MANGLE_COMMAND, void, MangleCommand,
              (const void *mangler, tooling::CompileCommand &command, StringRef file)) {
  Subject subject = adaptCommand(command, file, server().options, [&](tooling::CompileCommand &c) {
    realMangleCommand(mangler, c, file);
  });
  // clangd parses a file again when this changes, and keeps the preamble.
  command.Output += server().analyses.describe(canonicalPath(file), std::move(subject));
}

LANELINT_HOOK(LANELINT_ADD_DRAFT, std::string, AddDraft,
              (void *drafts, StringRef file, StringRef version, StringRef contents)) {
  std::string given = realAddDraft(drafts, file, version, contents);
  server().connection.noteVersion(file.str(), version);
  server().analyses.edit(file.str(), contents);
  return given;
}

LANELINT_HOOK(LANELINT_REMOVE_DRAFT, void, RemoveDraft, (void *drafts, StringRef file)) {
  server().connection.forget(file.str());
  server().analyses.close(canonicalPath(file));
  realRemoveDraft(drafts, file);
}

LANELINT_HOOK(LANELINT_NEW_TRANSPORT, std::unique_ptr<Transport>, NewTransport,
              (FILE * in, llvm::raw_ostream &out, llvm::raw_ostream *mirror, bool pretty,
               int style)) {
  return server().connection.watch(realNewTransport(in, out, mirror, pretty, style));
}

/// Stands in for clangd's client of a remote index, which would need gRPC.
std::unique_ptr<Transport>
noRemoteIndex(StringRef address,
              StringRef) asm("_ZN5clang6clangd6remote9getClientEN4llvm9StringRefES3_");
std::unique_ptr<Transport> noRemoteIndex(StringRef address, StringRef) {
  llvm::errs() << "lanelint-clangd has no remote index, and ignores '" << address << "'\n";
  return nullptr;
}

// NOLINTEND(misc-use-internal-linkage)

} // namespace lanelint
