#include "clang-plugin/compile/recovery/ErrorLog.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/compile/recovery/BrokenCode.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace lanelint {

using namespace clang;

namespace {

Symptom symptomOf(unsigned id) {
  switch (id) {
  case diag::err_pp_file_not_found:
  case diag::err_pp_file_not_found_angled_include_not_fatal:
  case diag::err_pp_file_not_found_typo_not_fatal:
    return Symptom::MissingHeader;
  case diag::err_module_not_found:
    return Symptom::MissingModule;
  case diag::err_undeclared_var_use:
  case diag::err_undeclared_var_use_suggest:
  case diag::err_unknown_typename:
  case diag::err_unknown_typename_suggest:
    return Symptom::UndeclaredName;
  default:
    return Symptom::InCode;
  }
}

} // namespace

void ErrorLog::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &info) {
  if (level < DiagnosticsEngine::Error)
    return;
  DiagnosticConsumer::HandleDiagnostic(level, info);
  SmallString<128> message;
  info.FormatDiagnostic(message);
  if (!info.hasSourceManager() || info.getLocation().isInvalid()) {
    errors_.push_back({text("error: {0}", message)});
    fatal_ = true;
    return;
  }
  const SourceManager &sources = info.getSourceManager();
  const SourceLocation place = sources.getExpansionLoc(info.getLocation());
  const PresumedLoc presumed = sources.getPresumedLoc(place);
  SmallString<256> file(presumed.isValid() ? presumed.getFilename() : "");
  if (!file.starts_with("<"))
    sources.getFileManager().makeAbsolutePath(file);
  errors_.push_back({presumed.isValid() ? text("{0}:{1}:{2}: error: {3}", file, presumed.getLine(),
                                               presumed.getColumn(), message)
                                        : text("error: {0}", message),
                     place, info.getID() < diag::DIAG_START_SEMA});
  symptoms_.insert({Symptom::InCode, symptomOf(info.getID())});
  if (info.getNumArgs() > 0 && info.getArgKind(0) == DiagnosticsEngine::ak_identifierinfo &&
      info.getArgIdentifier(0) && info.getArgIdentifier(0)->isStr("__global__"))
    symptoms_.insert(Symptom::CudaKeyword);
  fatal_ |= level == DiagnosticsEngine::Fatal;
  if (info.getID() == diag::err_pp_file_not_found && missingHeader_.empty() &&
      info.getArgKind(0) == DiagnosticsEngine::ak_std_string)
    missingHeader_ = info.getArgStdStr(0);
  if (info.getID() == diag::err_shared_var_init)
    sharedObjects_[canonicalPath(file)].insert(sources.getFileOffset(place));
}

Location ErrorLog::firstPlace(const SourceManager &sources) const {
  const auto found = llvm::find_if(errors_, [&](const Error &error) {
    return error.place.isValid() && !sources.isInSystemHeader(error.place);
  });
  return found == errors_.end() ? Location() : Locator(sources)(found->place);
}

CompileFailure ErrorLog::failure(std::string summary, ArrayRef<std::string> missingHeaders) const {
  CompileFailure made{
      .summary = std::move(summary), .symptoms = symptoms_, .missingHeader = missingHeader_};
  if (!missingHeaders.empty()) {
    made.errors.push_back(text("error: {0} file not found", missingHeaders.front()));
    made.symptoms.insert(Symptom::MissingHeader);
  }
  for (const Error &error : ArrayRef(errors_).take_front(kShownErrors))
    made.errors.push_back(error.message);
  if (errors_.size() > kShownErrors)
    made.errors.push_back(text("and {0} more", errors_.size() - kShownErrors));
  return made;
}

ErrorLog::Tolerated ErrorLog::tolerate(ASTContext &ast, bool inDeclarations, bool anywhere) {
  if (fatal_ || empty())
    return {};
  const CodeMap map(ast, llvm::map_to_vector(errors_, std::mem_fn(&Error::place)));
  Tolerated tolerated{.harmsLanes = map.harmsLanes()};
  if (tolerated.harmsLanes && !anywhere)
    return {};
  llvm::erase_if(errors_, [&](const Error &error) {
    const CodeMap::Runner runner = map.runnerAt(error.place);
    using enum CodeMap::Runner;
    if (runner == Lanes || (runner == Nobody && (error.ofSyntax || !inDeclarations))) {
      if (!anywhere)
        return false;
      tolerated.harmsLanes = true;
    }
    tolerated.places.push_back(error.place);
    if (runner == Host)
      tolerated.inHostCode.push_back(error.message);
    else
      tolerated.outsideHostCode.push_back(Locator(ast.getSourceManager())(error.place));
    return true;
  });
  clear();
  return tolerated;
}

} // namespace lanelint
