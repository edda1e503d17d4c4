#include "clang-plugin/rewrites/loops/Dependences.h"

#include "clang-plugin/facts/Ast.h"
#include "core/Text.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Added to a counter's symbol for its value at the sink, and for the number of its iteration.
constexpr Symbol kAtSink = 1 << 20;
constexpr Symbol kIteration = 1 << 21;
constexpr unsigned kDeepestCaller = 3;
/// A constant step up to this is as likely the hop between overlapping windows as a row.
constexpr std::int64_t kWidestWindow = 64;

enum class Source : std::uint8_t { Local, Global, Restricted, Parameter, Outside, Unknown };

Source sourceOf(const Expr *origin, const Variables &variables) {
  if (isa<CXXThisExpr>(origin))
    return Source::Parameter;
  if (const auto *call = dyn_cast<CallExpr>(origin))
    return call->getDirectCallee() && call->getDirectCallee()->hasAttr<RestrictAttr>()
               ? Source::Local
               : Source::Unknown;
  if (const auto *member = dyn_cast<MemberExpr>(origin)) {
    const Source owner = sourceOf(variables.originOf(member->getBase()), variables);
    return owner == Source::Local || owner == Source::Unknown ? Source::Unknown : Source::Outside;
  }
  const VarDecl *variable = variableOf(origin);
  if (!variable || variable->hasAttr<AliasAttr>())
    return Source::Unknown;
  const QualType type = variable->getType();
  if (!variable->hasLocalStorage())
    return type->isPointerOrReferenceType() ? Source::Outside : Source::Global;
  // A lambda may be handed a pointer into what it captures.
  if (!type->isPointerOrReferenceType())
    return variable->getDeclContext() == &variables.function ? Source::Local : Source::Global;
  if (variables.isRedirected(variable) || variable->getDeclContext() != &variables.function)
    return Source::Unknown;
  if (type.isRestrictQualified())
    return Source::Restricted;
  return isa<ParmVarDecl>(variable) ? Source::Parameter : Source::Unknown;
}

/// Two calls that allocate give different memory, however alike they are.
bool isSameOrigin(const Expr *a, const Expr *b, const ASTContext &ast) {
  const auto *call = dyn_cast<CallExpr>(a);
  const bool allocates = isa<CXXNewExpr>(a) || (call && call->getDirectCallee() &&
                                                call->getDirectCallee()->hasAttr<RestrictAttr>());
  return allocates ? a == b : isSame(*a, *b, ast);
}

bool aliasesAnything(QualType type) {
  for (const auto *name = type->getAs<TypedefType>(); name;
       name = name->desugar()->getAs<TypedefType>())
    if (name->getDecl()->hasAttr<MayAliasAttr>())
      return true;
  return type->isCharType() || type->isStdByteType() || type->isAnyComplexType();
}

bool typesDiffer(QualType a, QualType b, const ASTContext &ast) {
  if (aliasesAnything(a) || aliasesAnything(b))
    return false;
  return a->isPointerType() != b->isPointerType() || a->isFloatingType() != b->isFloatingType() ||
         ast.getTypeSize(a) != ast.getTypeSize(b);
}

std::string nameOf(const Access &access, const ASTContext &ast) {
  const Expr *base = access.place.base->IgnoreParenImpCasts();
  return quote(spelling(isa<CXXThisExpr>(base) ? *access.expression : *base, ast));
}

/// A subscript as `row * width + column`.
struct Rows {
  Affine row;
  Affine column;
};

std::optional<Symbol> widthIn(const Affine &subscript, const Nest &nest) {
  for (const Affine::Product &product : llvm::make_first_range(subscript.terms))
    if (product.size() == 2 && !nest.meaningOf(product[0]) != !nest.meaningOf(product[1]))
      return product[nest.meaningOf(product[0]) ? 0 : 1];
  return std::nullopt;
}

/// A lone multiple of the width counts as rows, or with `inColumn` as part of the column.
Rows rowsOf(const Affine &subscript, Symbol width, bool inColumn) {
  Rows rows;
  for (const auto &[product, factor] : subscript.terms) {
    Affine::Product rest = product;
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

Rows rowsOfLength(const Affine &subscript, std::int64_t width) {
  Rows rows;
  for (const auto &[product, factor] : subscript.terms) {
    const std::int64_t whole = llvm::divideFloorSigned(factor + width / 2, width);
    rows.row.add(product, whole);
    rows.column.add(product, factor - whole * width);
  }
  return rows;
}

/// Two subscripts as rows and columns, where nothing says whether a row holds all its columns.
std::optional<std::pair<Rows, Rows>> likelyRows(const Affine &a, const Affine &b,
                                                const Nest &nest) {
  if (const std::optional<Symbol> width = widthIn(a, nest)) {
    const Expr *meaning = nest.meaningOf(*width)->IgnoreParenImpCasts();
    // A caller in the file, or a bound that names the width, may well make the rows overlap.
    if (nest.variables.function.isUsed() ||
        !(isa<MemberExpr>(meaning) || isa_and_nonnull<ParmVarDecl>(variableOf(meaning))) ||
        llvm::any_of(nest.levels, [&](const Level &l) { return l.last && l.last->uses(*width); }))
      return std::nullopt;
    return std::pair(rowsOf(a, *width, /*inColumn=*/false), rowsOf(b, *width, /*inColumn=*/false));
  }
  for (const Level &row : nest.levels)
    for (const Level &column : nest.levels)
      if (const std::int64_t width = a.factor({row.symbol});
          width > kWidestWindow && a.factor({column.symbol}) == 1 && column.last &&
          !column.last->isConstant() && column.last->terms.size() <= 2 &&
          column.last->constant() <= 0)
        return std::pair(rowsOfLength(a, width), rowsOfLength(b, width));
  return std::nullopt;
}

} // namespace

bool Dependences::callersMayOverlap(const FunctionDecl &function, const Expr *a, const Expr *b,
                                    unsigned depth) const {
  const auto argument = [&](const Expr *origin, const CallExpr &call, const Variables &caller) {
    while (const auto *member = dyn_cast<MemberExpr>(origin))
      origin = member->getBase()->IgnoreParenCasts();
    const unsigned skipped = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(function) ? 1 : 0;
    const auto *parameter = dyn_cast_or_null<ParmVarDecl>(variableOf(origin));
    if (parameter && parameter->getFunctionScopeIndex() + skipped < call.getNumArgs())
      origin = call.getArg(parameter->getFunctionScopeIndex() + skipped);
    else if (isa<CXXThisExpr>(origin) && isa<CXXMemberCallExpr>(call))
      origin = cast<CXXMemberCallExpr>(call).getImplicitObjectArgument();
    return caller.originOf(origin);
  };
  // An object may hold a pointer that it was made from.
  const auto holds = [&](const Expr *holder, const Expr *other, const Variables &caller) {
    while (const auto *member = dyn_cast<MemberExpr>(holder))
      holder = member->getBase()->IgnoreParenCasts();
    const VarDecl *object = variableOf(holder);
    return object && sourceOf(holder, caller) == Source::Local &&
           object->getType()->isRecordType() && !isContainer(object->getType()) &&
           (holder != other || !isa<DeclRefExpr>(other));
  };
  return llvm::any_of(context_.callsOf(function), [&](const Placed &site) {
    const auto *call = cast<CallExpr>(site.statement);
    const FunctionDecl *caller = site.function;
    const Variables &variables = callers_.try_emplace(caller, *caller).first->second;
    const Expr *left = argument(a, *call, variables);
    const Expr *right = argument(b, *call, variables);
    if (isSame(*left, *right, nest_.ast) && isSame(*a, *b, nest_.ast))
      return holds(left, nullptr, variables);
    return isSameOrigin(left, right, nest_.ast) || holds(left, right, variables) ||
           holds(right, left, variables) ||
           (depth < kDeepestCaller && callersMayOverlap(*caller, left, right, depth + 1));
  });
}

bool Dependences::isSharedByCallers(const ParmVarDecl &parameter) const {
  const Variables &variables = nest_.variables;
  const std::vector<const Expr *> own = variables.usesIn(&parameter, nullptr);
  return llvm::any_of(variables.function.parameters(), [&](const ParmVarDecl *other) {
    const std::vector<const Expr *> uses = variables.usesIn(other, nullptr);
    return other != &parameter && other->getType()->isPointerOrReferenceType() && !uses.empty() &&
           !own.empty() && callersMayOverlap(variables.function, own.front(), uses.front(), 0);
  });
}

Overlap Dependences::overlapOf(const Access &a, const Access &b) const {
  const Place &x = a.place;
  const Place &y = b.place;
  const bool related = isSameOrigin(x.origin, y.origin, nest_.ast);
  if (related && !x.loaded && !y.loaded)
    return Overlap::Maybe;
  if (strictAliasing_ && typesDiffer(a.type, b.type, nest_.ast))
    return Overlap::Never;
  const auto source = [&](const Place &place) {
    const Source own = sourceOf(place.origin, nest_.variables);
    if (!place.loaded)
      return own;
    return own == Source::Local || own == Source::Unknown ? Source::Unknown : Source::Outside;
  };
  const Source low = std::min(source(x), source(y));
  const Source high = std::max(source(x), source(y));
  if (high == Source::Unknown)
    return Overlap::Maybe;
  // A local container may have taken over a buffer that a parameter points into.
  const bool adopted = (source(x) == Source::Local ? x : y).contained && x.contained != y.contained;
  if (high <= Source::Restricted ||
      (high == Source::Parameter &&
       (low == Source::Restricted || (low == Source::Local && !adopted))))
    return Overlap::Never;
  return callersMayOverlap(nest_.variables.function, x.origin, y.origin, 0)
             ? Overlap::Maybe
             : Overlap::UnlessPromised;
}

Affine Dependences::atSink(const Affine &value) const {
  return value.substituted([&](Symbol symbol) {
    return Affine::of(nest_.meaningOf(symbol) ? symbol : symbol + kAtSink);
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
    const Affine other = there->substituted([&](Symbol symbol) {
      const Affine own = Affine::of(symbol);
      return nest_.meaningOf(symbol) || (iterations.provesAtMost(own, atSink(own)) &&
                                         iterations.provesAtMost(atSink(own), own))
                 ? own
                 : atSink(own);
    });
    proved.equal(*here, other);
    hoped.equal(*here, other);
    const Affine later = atSink(*there);
    if (const std::optional<Symbol> width = widthIn(*here, nest_)) {
      const Affine widest = Affine::of(*width) - 1;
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
  Constraints iterations = nest_.boundsOf(*source.level);
  std::vector<const Level *> around;
  for (const Level *level = sink.level; level; level = level->outer) {
    around.insert(around.begin(), level);
    const Affine sign = level->stride < 0 ? -1 : 1;
    const Affine there = Affine::of(level->symbol + kAtSink);
    if (level->first)
      iterations.atMost(atSink(*level->first) * sign, there * sign);
    if (level->last)
      iterations.atMost(there * sign, atSink(*level->last) * sign);
    if (level->first && nest_.isInvariant(*level->first) && std::abs(level->stride) > 1)
      iterations.equal(there - Affine::of(level->symbol),
                       Affine::of(level->symbol + kIteration) * level->stride);
  }
  for (const auto &[level, direction] : llvm::zip(around, directions)) {
    const Affine distance = (Affine::of(level->symbol + kAtSink) - Affine::of(level->symbol)) *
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
  return llvm::all_of(nest_.levels, [](const Level &level) { return level.stride != 0; }) &&
         llvm::none_of(nest_.accesses, [&](const Access &access) {
           return access.assumedFixed && isOverwritten(access);
         });
}

std::string Dependences::promised() const {
  std::vector<std::string> all(promises_.begin(), promises_.end());
  if (!apart_.empty())
    all.push_back(listed(std::vector(apart_.begin(), apart_.end())) + " do not overlap");
  return listed(all);
}

} // namespace lanelint::loops
