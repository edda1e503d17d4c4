// Small questions about the AST that several collectors ask.
#pragma once

#include "passes/source/SourceFacts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

#include <map>

namespace lanelint {

/// Every function with a body outside system headers: templates, their instantiations and lambdas.
std::vector<const clang::FunctionDecl *> userFunctions(clang::ASTContext &ast);

/// Its children, and the body of an OpenMP region, which Clang does not count among them.
llvm::SmallVector<const clang::Stmt *, 4> partsOf(const clang::Stmt &statement);

/// Where it ends in an OpenMP directive, with that directive's statement, which Clang leaves out.
clang::SourceRange fullRangeOf(const clang::Stmt &statement);

/// Whether `holds` is true of a statement or of anything in it, lambdas included.
bool anyWithin(const clang::Stmt *statement, llvm::function_ref<bool(const clang::Stmt &)> holds);

/// `do { } while (0)` is not one.
bool isLoop(const clang::Stmt &statement);

bool isDeviceOnly(const clang::FunctionDecl &function);

/// Whether the code is compiled for a GPU.
bool isDeviceSide(const clang::LangOptions &language);

/// Whether it is what each thread of a launch runs, in any dialect.
bool isKernel(const clang::FunctionDecl &function);
/// Of Ascend's: a function that is marked for the scalar or the vector unit and not for threads,
/// one such that the host launches, and one that is `__simd_vf__`.
bool isScalarOnly(const clang::FunctionDecl &function);
bool isHybridEntry(const clang::FunctionDecl &function);
bool isVectorFunction(const clang::FunctionDecl &function);

/// Whether it comes with the compiler or from a system header.
bool isInLibrary(const clang::FunctionDecl &function);

/// A variable that can change, and that only this file sees. The optimizer takes it for a constant
/// unless it sees the functions that store to it.
bool isStaticState(const clang::NamedDecl &declaration);

/// With its scope and template arguments.
std::string displayName(const clang::FunctionDecl &function);

/// The expression as it was written, on one line, and shortened if it is long.
std::string spelling(const clang::Expr &expression, const clang::ASTContext &ast);

/// Calls `visit(type, offset, name)` for each scalar in an object, up to a few hundred of them.
void forEachScalar(
    clang::QualType type, const clang::ASTContext &ast, const std::string &name,
    llvm::function_ref<void(clang::QualType, std::uint64_t, const std::string &)> visit);

/// Gives the places that debug information gives: where a macro is used, after `#line`.
class Locator {
public:
  explicit Locator(const clang::SourceManager &sources) : sources_(sources) {}
  [[nodiscard]] Location operator()(clang::SourceLocation place) const;
  /// With the whole use of any macro at its ends.
  [[nodiscard]] SourceSpan span(clang::SourceRange range) const;
  [[nodiscard]] const std::string &path(llvm::StringRef name) const;

private:
  const clang::SourceManager &sources_;
  mutable std::map<std::string, std::string, std::less<>> paths_;
};

} // namespace lanelint
