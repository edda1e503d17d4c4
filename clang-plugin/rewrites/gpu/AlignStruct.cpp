// Aligns a struct that is copied whole to its size, so that it moves in one access.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

#include <clang/AST/DeclTemplate.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

constexpr std::int64_t kWidestAccess = 16;

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel = finding.rule == kSimtAosLayout ? Kernel::of(finding, context) : std::nullopt;
  const std::vector<Placed> accesses =
      kernel ? context.expressionsAt(finding.where) : std::vector<Placed>();
  if (!kernel || accesses.empty())
    return;
  for (const auto *element : allOf<ArraySubscriptExpr>(accesses.front().statement)) {
    const RecordDecl *record = element->getType()->getAsRecordDecl();
    const std::int64_t bytes =
        record ? context.ast.getTypeSizeInChars(element->getType()).getQuantity() : 0;
    const auto keyword = record ? context.source.rangeOf(record->getInnerLocStart()) : std::nullopt;
    if (!keyword || record->isTemplated() || isa<ClassTemplateSpecializationDecl>(record) ||
        bytes > kWidestAccess || !llvm::isPowerOf2_64(bytes) || record->hasAttrs() ||
        !context.preprocessing.isSameInEveryBuild(record->getSourceRange(),
                                                  record->getLocation()) ||
        llvm::any_of(record->fields(), [&](const FieldDecl *field) {
          return isConfigurable(*field, kernel->variables());
        }))
      continue;
    // The size stays, but a struct that holds one may grow.
    Candidate made = kernel->cheaper(
        {text("align '{0}' to {1} bytes, if no array of them or struct around one relies on less",
              typeText(element->getType(), context.ast), bytes),
         Safety::Unsafe,
         {keyword->after(text(context.dialect == Dialect::OpenCl ? " __attribute__((aligned({0})))"
                                                                 : " alignas({0})",
                              bytes))}},
        Space::Global);
    made.scope.clear();
    candidates.push_back(std::move(made));
    return;
  }
}

const Registered<Rewrite> kRewrite({"align-struct", propose});

} // namespace
} // namespace lanelint::gpu
