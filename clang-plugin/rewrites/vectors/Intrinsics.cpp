#include "clang-plugin/rewrites/vectors/Intrinsics.h"

#include "clang-plugin/ast/Matchers.h"

#include <llvm/Support/Regex.h>

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

constexpr unsigned kDeepestWrapper = 4;

constexpr StringRef kMoves = "^_mm(256|512)?_(load|loadu|lddqu|store|storeu|stream)_(ps|pd|si(128|"
                             "256|512)|epi(8|16|32|64))$";
/// Each bit or byte of the result comes from the same bit or byte of the operands.
constexpr StringRef kBitwise = "_mm(256|512)?_((and|andnot|or|xor|setzero)_(ps|pd|si(128|256|512))|"
                               "cast(ps|pd|si(128|256|512))_(ps|pd|si(128|256|512)))";
/// The last group tells the width of a lane.
constexpr StringRef kArithmetic =
    "^_mm(256|512)?_(add|adds|sub|subs|mul|mullo|mulhi|div|min|max|abs|avg|sign|sqrt|rsqrt|rcp|"
    "rsqrt14|rcp14|fmadd|fmsub|fnmadd|fnmsub|blendv|set1|slli|srli|srai|sllv|srlv|srav|"
    "cmp(eq|neq|lt|le|gt|ge)|cvtepi32|cvtt?ps)_(ps|pd|ep[iu](8|16|32|64)x?)$";

/// The library's function that a call stands for, or null.
const FunctionDecl *unwrapped(const CallExpr &call, unsigned depth) {
  const FunctionDecl *function = call.getDirectCallee();
  if (!function || function->getBuiltinID() != 0 || isInLibrary(*function))
    return function;
  using namespace shapes;
  static const StatementMatcher kInner = bared(callExpr().bind("inner"));
  static const StatementMatcher kWrapper =
      soleStatement(anyOf(kInner, returnStmt(hasReturnValue(kInner))));
  const auto *inner =
      Match(kWrapper, function->getBody(), function->getASTContext()).get<CallExpr>("inner");
  const bool passesOn = inner && depth < kDeepestWrapper &&
                        llvm::equal(
                            inner->arguments(), function->getDefinition()->parameters(),
                            [](const Expr *argument, const ParmVarDecl *parameter) {
                              return variableOf(argument->IgnoreParenCasts()) == parameter;
                            });
  return passesOn ? unwrapped(*inner, depth + 1) : nullptr;
}

} // namespace

std::optional<Intrinsic> intrinsicOf(const CallExpr &call) {
  const FunctionDecl *function = unwrapped(call, 0);
  if (!function || !function->getIdentifier())
    return std::nullopt;
  const bool gives = function->getReturnType()->isVectorType();
  const QualType vector = gives || function->param_empty()
                              ? function->getReturnType()
                              : function->parameters().back()->getType();
  if (!vector->isVectorType())
    return std::nullopt;
  const std::int64_t bytes = function->getASTContext().getTypeSizeInChars(vector).getQuantity();
  SmallVector<StringRef> parts;
  if (llvm::Regex(kMoves).match(function->getName(), &parts))
    return Intrinsic{gives ? Intrinsic::Load : Intrinsic::Store, bytes, bytes,
                     !parts[2].ends_with('u')};
  if (hasNameLike(function, kBitwise))
    return Intrinsic{Intrinsic::Lanewise, bytes, bytes};
  // Clang's headers have macros for comparing and rounding.
  if (hasNameLike(function, "__builtin_ia32_(cmp|round)(ps|pd)(256)?"))
    return Intrinsic{Intrinsic::Lanewise, bytes, vector->castAs<VectorType>()->getNumElements()};
  if (!llvm::Regex(kArithmetic).match(function->getName(), &parts))
    return std::nullopt;
  std::int64_t bits = parts[4] == "ps" ? 32 : 64;
  // `mul_epi32` makes one product of each pair of lanes.
  if (parts[2] != "mul")
    llvm::to_integer(parts[5], bits);
  // A widening conversion that takes a vector of the same size reads only its low half.
  const bool dropsHalf = parts[2].starts_with("cvt") && bits == 64 && bytes == 16;
  return dropsHalf ? std::nullopt
                   : std::optional(Intrinsic{Intrinsic::Lanewise, bytes, bytes * 8 / bits});
}

} // namespace lanelint
