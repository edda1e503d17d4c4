// Gives a range-for loop an index, which other rewrites and some of LLVM's reductions need.
#include "clang-plugin/rewrites/loops/Append.h"

namespace lanelint::loops {

using namespace clang;

namespace {

void plan(Site &site) {
  const auto *ranged = dyn_cast<CXXForRangeStmt>(site.loop.loop);
  if (!ranged || !isContainer(ranged->getRangeInit()->getType()) ||
      !isa<DeclRefExpr, MemberExpr>(ranged->getRangeInit()) || site.nest.levels.size() > 1 ||
      !configurableTypesOf(ranged->getRangeInit(), site.variables).empty())
    return;
  // The one call that may be unknown appends to another vector.
  const std::optional<Appending> appending = appendingOf(site);
  if (appending ? isSame(*appending->vector, *ranged->getRangeInit(), site.variables)
                : site.finding.rule != kSimdReduction || !site.isPlainLoop())
    return;
  Writer &write = site.write;
  const VarDecl *element = ranged->getLoopVariable();
  const std::string declared =
      site.context.source.text(SourceRange(element->getBeginLoc(), element->getLocation()));
  const std::string range = write.spell(ranged->getRangeInit());
  if (declared.empty() || site.variables.isNamedInType(element) ||
      llvm::any_of(allOf<Expr>(ranged->getRangeInit()), [&](const Expr *part) {
        return isNamed(declarationNamedBy(*part), {element->getName()}) ||
               isa<CallExpr, ArraySubscriptExpr>(part) ||
               (isa<DeclRefExpr>(part) && !site.nest.isInvariant(part));
      }))
    return;
  const std::string index = write.fresh("i");
  const std::string subscript = text("{0}[{1}]", range, index);
  // The element can stand for the variable if that is a reference to it, or a copy while nothing is
  // stored.
  const bool isAlias =
      element->getInit()->IgnoreImplicit()->getType().getCanonicalType().getUnqualifiedType() ==
          element->getType().getNonReferenceType().getCanonicalType().getUnqualifiedType() &&
      !site.variables.function.isTemplateInstantiation() &&
      (element->getType()->isReferenceType() ||
       (site.variables.isScalar(element) && !site.variables.isWrittenIn(element, nullptr) &&
        llvm::none_of(site.nest.accesses, [](const Access &a) { return a.writes && !a.scalar; })));
  const std::string body =
      isAlias ? write.body(site.loop, write.substitute(element, site.loop.body, subscript))
              : text("{0} = {1};\n", declared, subscript) + write.body(site.loop);
  if (Candidate *added = site.offer(
          "count with an index",
          write.block(text("for (std::size_t {0} = 0; {0} < {1}.size(); ++{0})", index, range),
                      body)))
    added->step->prepares = true;
}

const Registered<Rewrite> kRewrite({"index", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
