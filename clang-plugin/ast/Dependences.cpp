#include "clang-plugin/ast/Dependences.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Origins.h"
#include "core/Text.h"

namespace lanelint::ast {

using namespace clang;

namespace {

/// Added to a counter's symbol for its value at the sink, and for the number of its iteration.
constexpr Symbol kAtSink = 1 << 20;
constexpr Symbol kIteration = 1 << 21;
/// A constant step up to this is as likely the hop between overlapping windows as a row.
constexpr std::int64_t kWidestWindow = 64;

bool usesStrictAliasing(const Build &build) {
  for (const StringRef flag : llvm::reverse(build.clangFlags))
    if (flag == "-fno-strict-aliasing" || flag == "-relaxed-aliasing" ||
        flag == "-fstrict-aliasing")
      return flag == "-fstrict-aliasing";
  return true;
}

bool isMarkedMayAlias(QualType type) {
  for (const auto *name = type->getAs<TypedefType>(); name;
       name = name->desugar()->getAs<TypedefType>())
    if (name->getDecl()->hasAttr<MayAliasAttr>())
      return true;
  return type->getAsTagDecl() && type->getAsTagDecl()->hasAttr<MayAliasAttr>();
}

bool aliasesAnything(const Access &access) {
  const QualType type = access.type;
  return type->isCharType() || type->isStdByteType() || type->isAnyComplexType() ||
         anyWithin(access.expression, [](const Stmt &part) {
           const QualType own = isa<Expr>(part) ? cast<Expr>(part).getType() : QualType();
           return !own.isNull() &&
                  (isMarkedMayAlias(own) ||
                   (own->isPointerType() && isMarkedMayAlias(own->getPointeeType())));
         });
}

bool typesDiffer(const Access &x, const Access &y, const Variables &scope) {
  const ASTContext &ast = scope.ast;
  const QualType a = x.type;
  const QualType b = y.type;
  if (!usesStrictAliasing(scope.program.build) || aliasesAnything(x) || aliasesAnything(y) ||
      scope.program.preprocessing.setsOption("optimize", scope.start) ||
      !configurableTypesOf(x.expression, scope).empty() ||
      !configurableTypesOf(y.expression, scope).empty())
    return false;
  return a->isPointerType() != b->isPointerType() || a->isFloatingType() != b->isFloatingType() ||
         ast.getTypeSize(a) != ast.getTypeSize(b);
}

std::string nameOf(const Access &access, const ASTContext &ast) {
  const Expr *base =
      (access.place.owner ? access.place.owner : access.place.base)->IgnoreParenImpCasts();
  return quote(spelling(isa<CXXThisExpr>(base) ? *access.expression : *base, ast));
}

/// A subscript as `row * width + column`.
struct Rows {
  Polynomial row;
  Polynomial column;
};

std::optional<Symbol> widthIn(const Polynomial &subscript, const Nest &nest) {
  for (const Polynomial::Product &product : llvm::make_first_range(subscript.terms))
    if (product.size() == 2 && !nest.meaningOf(product[0]) != !nest.meaningOf(product[1]))
      return product[nest.meaningOf(product[0]) ? 0 : 1];
  return std::nullopt;
}

/// A lone multiple of the width counts as rows, or with `inColumn` as part of the column.
Rows rowsOf(const Polynomial &subscript, Symbol width, bool inColumn) {
  Rows rows;
  for (const auto &[product, factor] : subscript.terms) {
    Polynomial::Product rest = product;
    if (const auto found = llvm::find(rest, width);
        found != rest.end() && (!inColumn || rest.size() > 1)) {
      rest.erase(found);
      rows.row.add(rest, factor);
    } else {
      rows.column.add(rest, factor);
    }
  }
  return rows;
}

Rows rowsOfLength(const Polynomial &subscript, std::int64_t width) {
  Rows rows;
  for (const auto &[product, factor] : subscript.terms) {
    const std::int64_t whole = llvm::divideFloorSigned(factor + width / 2, width);
    rows.row.add(product, whole);
    rows.column.add(product, factor - whole * width);
  }
  return rows;
}

/// Two subscripts as rows and columns, where nothing says whether a row holds all its columns.
std::optional<std::pair<Rows, Rows>> likelyRows(const Polynomial &a, const Polynomial &b,
                                                const Nest &nest) {
  if (const std::optional<Symbol> width = widthIn(a, nest)) {
    const Expr *meaning = nest.meaningOf(*width)->IgnoreParenImpCasts();
    // A caller in the file, or a bound that names the width, may well make the rows overlap.
    if (nest.variables.function.isUsed() ||
        !(isa<MemberExpr>(meaning) || isa_and_nonnull<ParmVarDecl>(variableOf(meaning))) ||
        llvm::any_of(nest.levels,
                     [&](const LoopLevel &l) { return l.last && l.last->uses(*width); }))
      return std::nullopt;
    return std::pair(rowsOf(a, *width, /*inColumn=*/false), rowsOf(b, *width, /*inColumn=*/false));
  }
  for (const LoopLevel &row : nest.levels)
    for (const LoopLevel &column : nest.levels)
      if (const std::int64_t width = a.factor({row.symbol});
          width > kWidestWindow && a.factor({column.symbol}) == 1 && column.last &&
          !column.last->isConstant() && column.last->terms.size() <= 2 &&
          column.last->constant() <= 0)
        return std::pair(rowsOfLength(a, width), rowsOfLength(b, width));
  return std::nullopt;
}

} // namespace

bool Dependences::isSharedByCallers(const ParmVarDecl &parameter) const {
  const Variables &variables = nest_.variables;
  const std::vector<const Expr *> own = variables.usesIn(&parameter, nullptr);
  // GCC warns of one argument that is given twice, even for a parameter that is not used.
  for (const Reference &reference : variables.program.calls.callsOf(variables.function))
    if (const auto *call = dyn_cast<CallExpr>(reference.site);
        call && parameter.getFunctionScopeIndex() < call->getNumArgs() &&
        llvm::count_if(call->arguments(), [&](const Expr *argument) {
          return isSame(*argument->IgnoreParenCasts(),
                        *call->getArg(parameter.getFunctionScopeIndex())->IgnoreParenCasts(),
                        variables.program.variablesOf(*reference.user));
        }) > 1)
      return true;
  return llvm::any_of(variables.function.parameters(), [&](const ParmVarDecl *other) {
    const std::vector<const Expr *> uses = variables.usesIn(other, nullptr);
    return other != &parameter && other->getType()->isPointerOrReferenceType() && !uses.empty() &&
           !own.empty() && callersMayOverlap(own.front(), uses.front(), variables);
  });
}

Overlap Dependences::overlapOf(const Access &a, const Access &b) const {
  const Place &x = a.place;
  const Place &y = b.place;
  const Variables &scope = nest_.variables;
  // A pointer that was copied from a member leads where that member does.
  const auto isCopied = [&](const Place &copy, const Place &member) {
    return !copy.loaded && (isSameOrigin(copy.origin, member.base, scope) ||
                            (member.owner && isa<MemberExpr>(copy.origin) &&
                             isSameOrigin(withoutMembers(copy.origin), member.origin, scope)));
  };
  if ((isSameOrigin(x.origin, y.origin, scope) && !x.loaded && !y.loaded) || isCopied(x, y) ||
      isCopied(y, x))
    return Overlap::Maybe;
  if (typesDiffer(a, b, scope))
    return Overlap::Never;
  const auto source = [&](const Place &place) {
    const Provenance own = provenanceOf(place.origin, scope);
    if (!place.loaded)
      return own;
    return own == Provenance::Local || own == Provenance::Unknown ? Provenance::Unknown
                                                                  : Provenance::Outside;
  };
  const Provenance low = std::min(source(x), source(y));
  const Provenance high = std::max(source(x), source(y));
  if (high == Provenance::Unknown)
    return Overlap::Maybe;
  // A local container may have taken over a buffer that a parameter points into.
  const bool adopted =
      (source(x) == Provenance::Local ? x : y).contained && x.contained != y.contained;
  if (high <= Provenance::Restricted ||
      (high == Provenance::Parameter &&
       (low == Provenance::Restricted || (low == Provenance::Local && !adopted))))
    return Overlap::Never;
  if (!x.loaded && !y.loaded && x.contained == y.contained &&
      callersKeepApart(x.origin, y.origin, scope))
    return Overlap::NotInAnyCall;
  return callersMayOverlap(x.origin, y.origin, scope) ? Overlap::Maybe : Overlap::UnlessPromised;
}

Polynomial Dependences::atSink(const Polynomial &value) const {
  return value.substituted([&](Symbol symbol) {
    return Polynomial::of(nest_.meaningOf(symbol) ? symbol : symbol + kAtSink);
  });
}

bool Dependences::mayMeet(const Access &source, const Access &sink, const Constraints &iterations) {
  Constraints proved = iterations;
  Constraints hoped = iterations;
  std::string hope;
  for (const auto &[here, there] : llvm::zip(source.place.subscripts, sink.place.subscripts)) {
    if (!here || !there)
      continue;
    // Where the counters are equal, so are their products with an invariant.
    const Polynomial other = there->substituted([&](Symbol symbol) {
      const Polynomial own = Polynomial::of(symbol);
      return nest_.meaningOf(symbol) || (iterations.provesAtMost(own, atSink(own)) &&
                                         iterations.provesAtMost(atSink(own), own))
                 ? own
                 : atSink(own);
    });
    proved.equal(*here, other);
    hoped.equal(*here, other);
    const Polynomial later = atSink(*there);
    if (const std::optional<Symbol> width =
            widthIn(widthIn(*here, nest_) ? *here : *there, nest_)) {
      const Polynomial widest = Polynomial::of(*width) - 1;
      for (const bool inColumn : {false, true}) {
        const Rows a = rowsOf(*here, *width, inColumn);
        const Rows b = rowsOf(later, *width, inColumn);
        if (iterations.provesAtMost(a.column - b.column, widest) &&
            iterations.provesAtMost(b.column - a.column, widest))
          proved.equal(a.row, b.row).equal(a.column, b.column);
      }
    }
    if (const auto rows = likelyRows(*here, later, nest_)) {
      hoped.equal(rows->first.row, rows->second.row).equal(rows->first.column, rows->second.column);
      hope = text("the rows of {0} do not overlap", nameOf(source, nest_.ast));
    }
  }
  if (!proved.mayHold()) {
    if (source.place.jagged)
      promises_.insert(
          text("the rows of {0} do not overlap", quote(spelling(*source.place.origin, nest_.ast))));
    return false;
  }
  if (hope.empty() || hoped.mayHold())
    return true;
  promises_.insert(hope);
  return false;
}

bool Dependences::exists(const Access &source, const Access &sink, ArrayRef<Direction> directions,
                         std::int64_t within) {
  return exists(source, sink, directions, within, 0);
}

bool Dependences::existsWhere(const Access &source, const Access &sink,
                              ArrayRef<Direction> directions, const Polynomial &low,
                              const Polynomial &high) {
  return exists(source, sink, directions, 0, high - atSink(low));
}

bool Dependences::exists(const Access &source, const Access &sink, ArrayRef<Direction> directions,
                         std::int64_t within, const Polynomial &notNegative) {
  if (!source.writes && !sink.writes)
    return false;
  if (source.scalar || sink.scalar)
    return source.scalar == sink.scalar;
  if (source.place.array != sink.place.array) {
    const Overlap overlap = overlapOf(source, sink);
    if (overlap == Overlap::UnlessPromised)
      apart_.insert({nameOf(source, nest_.ast), nameOf(sink, nest_.ast)});
    return overlap == Overlap::Maybe;
  }
  Constraints iterations = nest_.boundsOf(*source.level).atMost(0, notNegative);
  std::vector<const LoopLevel *> around;
  for (const LoopLevel *level = sink.level; level; level = level->outer) {
    around.insert(around.begin(), level);
    const Polynomial sign = level->stride < 0 ? -1 : 1;
    const Polynomial there = Polynomial::of(level->symbol + kAtSink);
    if (level->first)
      iterations.atMost(atSink(*level->first) * sign, there * sign);
    if (level->last)
      iterations.atMost(there * sign, atSink(*level->last) * sign);
    if (level->first && nest_.isInvariant(*level->first) && std::abs(level->stride) > 1)
      iterations.equal(there - Polynomial::of(level->symbol),
                       Polynomial::of(level->symbol + kIteration) * level->stride);
  }
  for (const auto &[level, direction] : llvm::zip(around, directions)) {
    const Polynomial distance =
        (Polynomial::of(level->symbol + kAtSink) - Polynomial::of(level->symbol)) *
        (level->stride < 0 ? -1 : 1);
    if (direction == Direction::Same)
      iterations.equal(distance, 0);
    else if (direction != Direction::Any)
      iterations.atMost(1, distance * (direction == Direction::Later ? 1 : -1));
    if (within > 0 && !level->outer)
      iterations.atMost(distance, within * std::abs(level->stride));
  }
  return mayMeet(source, sink, iterations);
}

bool Dependences::isOverwritten(const Access &read) {
  return llvm::any_of(nest_.accesses,
                      [&](const Access &other) { return other.writes && exists(other, read, {}); });
}

bool Dependences::isModelled() {
  return llvm::all_of(nest_.levels, [](const LoopLevel &level) { return level.stride != 0; }) &&
         llvm::none_of(nest_.accesses, [&](const Access &access) {
           return access.assumedFixed && isOverwritten(access);
         });
}

bool Dependences::keepsToOwnElements(llvm::function_ref<bool(const Expr &)> isOwn) {
  const auto isOwnElement = [&](const Place &place) {
    return place.index && isOwn(*place.index) &&
           llvm::all_of(llvm::enumerate(place.subscripts), [&](const auto &subscript) {
             return subscript.index() == place.indexAt ||
                    (subscript.value() && subscript.value()->isConstant());
           });
  };
  const Stmt *body = nest_.top().body;
  if (!nest_.unknown.empty() || nest_.variables.setsOuterVariable(body, body))
    return false;
  for (const Access &store : nest_.accesses)
    for (const Access &other : nest_.accesses)
      if (store.writes && !store.scalar && !other.scalar &&
          (other.place.array == store.place.array
               ? !isOwnElement(other.place) || other.place.indexAt != store.place.indexAt
               : exists(store, other, {})))
        return false;
  return true;
}

std::string Dependences::promised() const {
  std::vector<std::string> all(promises_.begin(), promises_.end());
  if (nest_.checksBounds)
    all.emplace_back("no index is out of range");
  if (!apart_.empty())
    all.push_back(listed(std::vector(apart_.begin(), apart_.end())) + " do not overlap");
  return listed(all);
}

} // namespace lanelint::ast
