#include "clang-plugin/compile/recovery/ErrorLog.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/compile/recovery/BrokenCode.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using namespace clang;

namespace {

constexpr size_t kShownErrors = 5;

/// Finds out, for each place, whether a host function and no device function lies around it.
class BodyFinder : public ConstDynamicRecursiveASTVisitor {
public:
  BodyFinder(const SourceManager &sources, ArrayRef<SourceLocation> places)
      : sources_(sources), places_(places), inHost_(places.size()) {}

  bool VisitFunctionDecl(const FunctionDecl *function) override {
    note(*function);
    return true;
  }
  bool VisitLambdaExpr(const LambdaExpr *lambda) override {
    const auto *device = lambda->getCallOperator()->getAttr<CUDADeviceAttr>();
    if (device && !device->isImplicit())
      note(*lambda->getCallOperator());
    return true;
  }

  [[nodiscard]] bool allInHost() const { return !inDevice_ && !llvm::is_contained(inHost_, false); }

private:
  void note(const FunctionDecl &function) {
    const Stmt *body = function.doesThisDeclarationHaveABody() ? function.getBody() : nullptr;
    if (!body || body->getSourceRange().isInvalid())
      return;
    const CharSourceRange range = sources_.getExpansionRange(body->getSourceRange());
    for (const auto [index, place] : llvm::enumerate(places_))
      if (sources_.getFileID(place) == sources_.getFileID(range.getBegin()) &&
          sources_.isPointWithin(place, range.getBegin(), range.getEnd())) {
        inHost_[index] = true;
        inDevice_ |= function.hasAttr<CUDADeviceAttr>() || function.hasAttr<CUDAGlobalAttr>();
      }
  }

  const SourceManager &sources_;
  ArrayRef<SourceLocation> places_;
  std::vector<bool> inHost_;
  bool inDevice_ = false;
};

} // namespace

void ErrorLog::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &info) {
  if (level < DiagnosticsEngine::Error)
    return;
  DiagnosticConsumer::HandleDiagnostic(level, info);
  SmallString<128> message;
  info.FormatDiagnostic(message);
  if (!info.hasSourceManager() || info.getLocation().isInvalid()) {
    messages_.push_back(text("error: {0}", message));
    fatal_ = true;
    return;
  }
  const SourceManager &sources = info.getSourceManager();
  const SourceLocation place = sources.getExpansionLoc(info.getLocation());
  const PresumedLoc presumed = sources.getPresumedLoc(place);
  SmallString<256> file(presumed.isValid() ? presumed.getFilename() : "");
  if (!file.starts_with("<"))
    sources.getFileManager().makeAbsolutePath(file);
  messages_.push_back(presumed.isValid() ? text("{0}:{1}:{2}: error: {3}", file, presumed.getLine(),
                                                presumed.getColumn(), message)
                                         : text("error: {0}", message));
  places_.push_back(place);
  ofSyntax_.push_back(info.getID() < diag::DIAG_START_SEMA);
  fatal_ |= level == DiagnosticsEngine::Fatal;
  if (info.getID() == diag::err_shared_var_init)
    sharedObjects_[canonicalPath(file)].insert(sources.getFileOffset(place));
}

Location ErrorLog::firstPlace(const SourceManager &sources) const {
  const auto found = llvm::find_if(
      places_, [&](SourceLocation place) { return !sources.isInSystemHeader(place); });
  return found == places_.end() ? Location() : Locator(sources)(*found);
}

std::string ErrorLog::take() {
  std::string shown = llvm::join(ArrayRef(messages_).take_front(kShownErrors), "\n");
  if (messages_.size() > kShownErrors)
    shown += text("\nand {0} more", messages_.size() - kShownErrors);
  messages_.clear();
  places_.clear();
  ofSyntax_.clear();
  clear();
  return shown;
}

std::vector<SourceLocation> ErrorLog::excuse(ASTContext &ast, bool onHost) {
  if (fatal_ || empty())
    return {};
  const CodeMap map(ast);
  if (map.harmsLanes())
    return {};
  std::vector<SourceLocation> excused;
  for (size_t index = places_.size(); index-- > 0;) {
    const CodeMap::Runner runner = map.runnerAt(places_[index]);
    using enum CodeMap::Runner;
    if (runner == Lanes || (runner == Host && !onHost) || (runner == Nobody && ofSyntax_[index]))
      continue;
    excused.push_back(places_[index]);
    const auto at = static_cast<std::ptrdiff_t>(index);
    messages_.erase(messages_.begin() + at);
    places_.erase(places_.begin() + at);
    ofSyntax_.erase(ofSyntax_.begin() + at);
  }
  return excused;
}

bool ErrorLog::allInHostBodies(ASTContext &ast) const {
  if (fatal_)
    return false;
  BodyFinder finder(ast.getSourceManager(), places_);
  finder.TraverseAST(ast);
  return finder.allInHost();
}

} // namespace lanelint
