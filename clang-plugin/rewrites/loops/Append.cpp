#include "clang-plugin/rewrites/loops/Append.h"

#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Origins.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// The call of one of these methods that a use of a vector is the object of.
const CXXMemberCallExpr *methodCallAt(const Expr *use, ArrayRef<StringRef> methods,
                                      const Variables &scope) {
  const Stmt *user = scope.parentOf(use);
  while (isa_and_nonnull<ImplicitCastExpr, MemberExpr>(user))
    user = scope.parentOf(user);
  const auto *call = dyn_cast_or_null<CXXMemberCallExpr>(user);
  return call && containerOf(*call, methods) ? call : nullptr;
}

/// The uses of a local vector that may run before the loop does.
std::vector<const Expr *> usesBefore(const VarDecl *vector, const Site &site) {
  const SourceManager &sources = site.nest.ast.getSourceManager();
  std::vector<const Expr *> uses = site.variables.usesIn(vector, nullptr);
  const bool runsOnce = site.variables.scopeOf(vector) == site.variables.parentOf(site.loop.loop);
  llvm::erase_if(uses, [&](const Expr *use) {
    return runsOnce &&
           sources.isBeforeInTranslationUnit(site.loop.loop->getBeginLoc(), use->getBeginLoc());
  });
  return uses;
}

bool startsEmpty(const VarDecl *vector, const Site &site) {
  const auto *made = dyn_cast_or_null<CXXConstructExpr>(vector->getInit());
  return made && made->getConstructor()->isDefaultConstructor() &&
         llvm::all_of(usesBefore(vector, site), [&](const Expr *use) {
           return methodCallAt(use, {"reserve"}, site.variables);
         });
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  const std::optional<Appending> appending = appendingOf(site);
  if (!appending || !loop.countsUp() || !site.ownsCounter())
    return;
  Writer &write = site.write;
  const std::string vector = write.spell(appending->vector);
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop);
  const auto asSize = [&](const Polynomial &value) {
    const std::optional<Arithmetic::Spelled> own = math.spell(value);
    const std::string number = write.number(value, math);
    return own && own->type->isSignedIntegerType() ? math.cast("std::size_t", number) : number;
  };
  std::string code;
  std::string offset;
  if (!startsEmpty(variableOf(appending->vector), site)) {
    offset = write.fresh(vector, "size");
    code = text("const std::size_t {0} = {1}.size();\n", offset, vector);
    offset += " + ";
  }
  const auto afterOld = [&](const std::string &count) {
    return offset.empty() ? count : offset + asOperand(count);
  };
  // The argument is converted to the element's type either way.
  const std::string store =
      text("{0}[{1}] = {2}", vector, afterOld(asSize(range.counter - range.first)),
           write.spell(appending->value));
  code += text("{0}.resize({1});\n", vector, afterOld(asSize(range.end - range.first))) +
          Writer::bulk(
              write.block(write.header(loop), write.body(loop, {{appending->statement, store}})));
  const bool mayBeNegative =
      !loop.test->getLHS()->getType()->isUnsignedIntegerType() || loop.first != Polynomial(0);
  site.offer(text("size {0} once, and store to its elements", quote(vector)),
             mayBeNegative ? write.guarded(loop, code) : code);
}

const Registered<Rewrite> kRewrite({"append", forLoops(plan), Copied});

} // namespace

std::optional<Appending> appendingOf(Site &site) {
  const Variables &scope = site.variables;
  const Stmt *last = site.loop.steps.back();
  const auto *call = dyn_cast_or_null<CXXMemberCallExpr>(bare(dyn_cast<Expr>(last)));
  const Expr *object =
      call && call->getNumArgs() == 1 ? containerOf(*call, {"push_back"}) : nullptr;
  const VarDecl *vector = variableOf(object);
  if (!vector || isConfigurable(*vector, scope) || site.nest.levels.size() > 1 ||
      site.nest.unknown != std::vector<const Stmt *>{call} ||
      provenanceOf(bare(object), scope) != Provenance::Local || !scope.scopeOf(vector) ||
      scope.jumps || !scope.hiddenUsesOf(vector).empty() ||
      scope.usesIn(vector, site.loop.loop).size() != 1)
    return std::nullopt;
  const QualType element = call->getArg(0)->getType();
  // No pointer or reference may lead into it, since the loop could then see its size or its new
  // elements.
  const auto isHarmless = [&](const Expr *use) {
    return methodCallAt(use, {"reserve", "size", "clear", "push_back"}, scope);
  };
  if (!element->isArithmeticType() || element->isBooleanType() ||
      !llvm::all_of(usesBefore(vector, site), isHarmless) ||
      !isRepeatable(call->getArg(0), scope) || !site.dependences.isModelled())
    return std::nullopt;
  return Appending{last, bare(object), call->getArg(0)};
}

} // namespace lanelint::loops
