#pragma once

#include "clang-plugin/compile/recovery/CudaSourceWorkarounds.h"
#include "core/Finding.h"

#include <clang/Basic/Diagnostic.h>

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

/// Collects the compiler's errors.
class ErrorLog : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override;

  [[nodiscard]] bool empty() const { return messages_.empty(); }
  /// Of the first error outside system headers; empty if there is none.
  [[nodiscard]] Location firstPlace(const clang::SourceManager &sources) const;

  /// The first errors, one to a line. The log is empty afterwards.
  std::string take();

  /// Whether each error lies in the body of a function that never runs on the GPU.
  [[nodiscard]] bool allInHostBodies(clang::ASTContext &ast) const;

  /// Takes out the errors in Ascend's vector code, in declarations and, with `onHost`, in host
  /// code, and returns their places. None is excused if code that threads run may be harmed.
  std::vector<clang::SourceLocation> excuse(clang::ASTContext &ast, bool onHost);

  /// The variables that Clang refused and nvcc would have accepted.
  [[nodiscard]] const SharedObjects &sharedObjects() const { return sharedObjects_; }

private:
  std::vector<std::string> messages_;
  std::vector<clang::SourceLocation> places_;
  /// By place: the parser found it, so what follows may be misread.
  std::vector<bool> ofSyntax_;
  bool fatal_ = false;
  SharedObjects sharedObjects_;
};

} // namespace lanelint
