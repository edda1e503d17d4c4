// Reads a bound, a pointer or a factor once before the loop, where a store seems able to change it.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

StringRef nameOf(const Expr *expression) {
  expression = expression->IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<MemberExpr>(expression))
    return member->getMemberDecl()->getName();
  if (const auto *unary = dyn_cast<UnaryOperator>(expression))
    return nameOf(unary->getSubExpr());
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression))
    return nameOf(element->getBase());
  return variableOf(expression) ? variableOf(expression)->getName() : "value";
}

/// The locals that take the place of repeated reads.
class Locals {
public:
  explicit Locals(Site &site) : site_(site) {}

  [[nodiscard]] bool covers(const Expr *expression) const {
    return llvm::any_of(changes, [&](const auto &change) {
      return site_.variables.isWithin(expression, change.first);
    });
  }

  /// A container is replaced by a pointer to its elements.
  void add(const Expr *replaced, const std::string &value, StringRef stem, StringRef suffix) {
    const auto [entry, added] = names_.try_emplace(value);
    const bool inHeader = !site_.variables.isWithin(replaced, site_.loop.body);
    if (added) {
      entry->second = site_.write.fresh(stem, suffix);
      (inHeader ? forHeader : forBody) +=
          isContainer(replaced->getType()) ? text("auto *const {0} = {1};\n", entry->second, value)
                                           : site_.write.declare(*replaced, entry->second, value);
      quoted.push_back(quote(value));
    }
    changes.emplace_back(replaced, entry->second);
  }

  Changes changes;
  std::string forHeader;
  std::string forBody;
  std::vector<std::string> quoted;

private:
  Site &site_;
  std::map<std::string, std::string> names_;
};

/// As the compiler sees it, which knows nothing of containers and nothing of callers.
bool seemsOverwritten(const Access &read, const Site &site) {
  return llvm::any_of(site.nest.accesses, [&](const Access &store) {
    return store.writes && !store.scalar &&
           (store.type->isCharType() || store.place.array == read.place.array ||
            site.dependences.overlapOf(store, read) != Overlap::Never ||
            (store.place.contained && ASTContext::hasSameUnqualifiedType(store.type, read.type)));
  });
}

void plan(Site &site) {
  const Nest &nest = site.nest;
  if (site.finding.rule != kSimdAliasing || !nest.unknown.empty() || nest.levels.size() > 1 ||
      !site.loop.counter || !site.dependences.isModelled())
    return;
  Writer &write = site.write;
  Locals locals(site);
  bool mayFault = false;
  // The header comes first, and of nested reads the outermost.
  for (const bool inHeader : {true, false})
    for (const Access &read : llvm::reverse(nest.accesses)) {
      const Expr *spelled = read.expression;
      if ((read.step < 0) != inHeader || read.scalar || read.writes ||
          site.variables.isWrite(spelled) || !nest.isInvariant(spelled) || locals.covers(spelled) ||
          !seemsOverwritten(read, site) || (read.conditional && !isAlwaysReadable(spelled)) ||
          llvm::any_of(nest.accessesIn(spelled),
                       [&](const Access *part) { return site.dependences.isOverwritten(*part); }))
        continue;
      const Expr *container = containerOf(*spelled, {"size"});

      mayFault |= !inHeader && !isAlwaysReadable(container ? container : spelled);
      locals.add(spelled, write.spell(spelled), container ? nameOf(container) : "local",
                 container ? "size" : nameOf(spelled));
    }
  const bool storesBytes = llvm::any_of(nest.accesses, [](const Access &access) {
    return access.writes && !access.scalar && access.type->isCharType();
  });
  for (const Access &access : nest.accesses) {
    const auto *call = dyn_cast<CXXOperatorCallExpr>(access.expression);
    const Expr *container =
        call && !access.scalar ? call->getArg(0)->IgnoreParenImpCasts() : nullptr;
    if (!storesBytes || !container || !isContainer(container->getType()) ||
        !isAlwaysReadable(container) || !nest.isInvariant(container) || locals.covers(container))
      continue;
    locals.add(container, write.spell(container) + ".data()", nameOf(container), "data");
  }
  if (locals.changes.empty())
    return;
  const std::string code = locals.forBody + write.block(write.header(site.loop, locals.changes),
                                                        write.body(site.loop, locals.changes));
  site.offer(text("read {0} once, before the loop", listed(locals.quoted)),
             locals.forHeader + (mayFault ? write.guarded(site.loop, code) : code));
}

const Registered<Rewrite> kRewrite({"hoist", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
