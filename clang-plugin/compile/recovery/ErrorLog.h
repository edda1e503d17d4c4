// Collects the compiler's errors, and sorts out those that need not stop the kernels' analysis.
#pragma once

#include "clang-plugin/compile/CompileFailure.h"
#include "clang-plugin/compile/recovery/CudaSourceWorkarounds.h"
#include "core/Finding.h"

#include <clang/Basic/Diagnostic.h>

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

class ErrorLog : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override;

  [[nodiscard]] bool empty() const { return errors_.empty(); }
  /// Of the first error outside system headers; empty if there is none.
  [[nodiscard]] Location firstPlace(const clang::SourceManager &sources) const;

  /// `missingHeaders` are those that were skipped without an error.
  [[nodiscard]] CompileFailure failure(std::string summary,
                                       llvm::ArrayRef<std::string> missingHeaders = {}) const;

  struct Tolerated {
    std::vector<clang::SourceLocation> places;
    std::vector<std::string> inHostCode;
    std::vector<Location> outsideHostCode;
    bool harmsLanes = false;
  };
  /// Takes out the errors in the bodies of host code and of Ascend's vector code and, with
  /// `inDeclarations`, those in declarations. It takes none if code that threads run may be harmed.
  /// With `anywhere`, it takes all.
  Tolerated tolerate(clang::ASTContext &ast, bool inDeclarations, bool anywhere);

  /// The variables that Clang refused and nvcc would have accepted.
  [[nodiscard]] const SharedObjects &sharedObjects() const { return sharedObjects_; }

private:
  struct Error {
    std::string message;
    clang::SourceLocation place;
    /// The parser found it, so what follows may be misread.
    bool ofSyntax = false;
  };
  std::vector<Error> errors_;
  std::set<Symptom> symptoms_;
  std::string missingHeader_;
  bool fatal_ = false;
  SharedObjects sharedObjects_;
};

} // namespace lanelint
