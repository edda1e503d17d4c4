#include "clang-plugin/rewrites/loops/OuterScalars.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// The prefetcher gains from long rows, but all of them together must fit the stack and the first
/// cache.
constexpr size_t kLongestRow = 2048;
constexpr size_t kElementsInRows = 4096;
constexpr size_t kMostRows = 8;

std::vector<const Access *> accessesTo(const VarDecl *scalar, const Nest &nest) {
  std::vector<const Access *> found;
  for (const Access &access : nest.accesses)
    if (access.scalar == scalar)
      found.push_back(&access);
  return found;
}

bool declaresOnly(const Stmt *step, const VarDecl *scalar) {
  const auto *declaration = dyn_cast<DeclStmt>(step);
  return declaration && declaration->isSingleDecl() && declaration->getSingleDecl() == scalar;
}

/// Whether it starts at zero and is only added to, until `last` reads it.
bool isPlainSum(const VarDecl *scalar, const Stmt *first, const Stmt *last, const Site &site) {
  const Expr *start = assignmentOf(first) ? assignmentOf(first)->getRHS() : scalar->getInit();
  llvm::APFloat value(0.0);
  return start && start->EvaluateAsFloat(value, site.nest.ast) && value.isZero() &&
         settingsOf(start, site.variables).empty() &&
         llvm::all_of(site.variables.usesIn(scalar, site.loop.body), [&](const Expr *use) {
           const auto *sum = dyn_cast<CompoundAssignOperator>(site.variables.parentOf(use));
           return site.variables.isWithin(use, first) || site.variables.isWithin(use, last) ||
                  (sum && sum->getOpcode() == BO_AddAssign &&
                   !isa<Expr>(site.variables.parentOf(sum)));
         });
}

} // namespace

OuterScalars::OuterScalars(Site &site) : site_(site) {
  std::vector<const VarDecl *> temporaries;
  for (const VarDecl *scalar : site.nest.writtenScalars())
    if (declareAtUses(scalar) || keepInArray(scalar) || computeFromCounters(scalar))
      gone_.insert(scalar);
    else if (needsRow(scalar))
      temporaries.push_back(scalar);
  if (!temporaries.empty() && temporaries.size() <= kMostRows && site.loop.countsUp() &&
      epilogue_.empty())
    widen(std::move(temporaries));
  for (Access access : site.nest.accesses) {
    if (const auto home = homes_.find(access.scalar); home != homes_.end()) {
      access.scalar = nullptr;
      access.place = home->second->place;
    }
    if (!gone_.contains(access.scalar))
      accesses.push_back(std::move(access));
  }
}

/// Whether each iteration of the outer loop sets it anew, and an inner loop runs while it is in
/// use.
bool OuterScalars::needsRow(const VarDecl *scalar) const {
  const LoopLevel &outer = site_.loop;
  const std::vector<const Access *> uses = accessesTo(scalar, site_.nest);
  const int first = uses.front()->step;
  return first >= 0 && uses.front()->level == &outer && scalar->getType()->isArithmeticType() &&
         site_.nest.isPrivate(scalar, outer) && site_.variables.isDeadAfter(scalar, outer.loop) &&
         !site_.variables.isNamedInType(scalar) &&
         llvm::any_of(ArrayRef(outer.steps).slice(first + 1, uses.back()->step - first),
                      [](const Stmt *step) { return anyWithin(step, isLoop); }) &&
         llvm::all_of(llvm::drop_begin(site_.nest.levels),
                      [&](const LoopLevel &level) {
                        return site_.variables.usesIn(scalar, level.loop) ==
                               site_.variables.usesIn(scalar, level.body);
                      }) &&
         llvm::none_of(uses, std::mem_fn(&Access::assumedFixed));
}

void OuterScalars::widen(std::vector<const VarDecl *> scalars) {
  const LoopLevel &outer = site_.loop;
  const Variables &scope = site_.variables;
  Writer &write = site_.write;
  // A declaration becomes assignments, so all that it declares must be widened.
  std::vector<const DeclStmt *> declarations;
  for (const Stmt *step : outer.steps)
    if (const auto *declaration = dyn_cast<DeclStmt>(step)) {
      const auto isWidened = [&](const Decl *d) { return llvm::is_contained(scalars, d); };
      if (llvm::none_of(declaration->decls(), isWidened))
        continue;
      if (!llvm::all_of(declaration->decls(), [&](const Decl *d) {
            return isWidened(d) && cast<VarDecl>(d)->getInitStyle() == VarDecl::CInit;
          }))
        return;
      declarations.push_back(declaration);
    }
  blockBegin_ = write.fresh(outer.counter->getName(), "begin");
  blockEnd_ = write.fresh(outer.counter->getName(), "end");
  std::map<const Decl *, std::string> elements;
  for (const VarDecl *scalar : scalars) {
    const bool isOwn = scope.isDeclaredIn(scalar, outer.loop);
    rows_.emplace_back(scalar,
                       isOwn ? scalar->getName().str() : write.fresh(scalar->getName(), "row"));
    elements[scalar] =
        text("{0}[{1} - {2}]", rows_.back().second, outer.counter->getName(), blockBegin_);
    for (const Expr *use : scope.usesIn(scalar, outer.body))
      changes.emplace_back(use, elements[scalar]);
    gone_.insert(scalar);
    unused.push_back(scalar);
  }
  for (const DeclStmt *declaration : declarations) {
    std::vector<std::string> assignments;
    for (const Decl *declared : declaration->decls())
      assignments.push_back(text("{0} = {1};", elements[declared],
                                 write.spell(cast<VarDecl>(declared)->getInit(), changes)));
    llvm::erase_if(changes,
                   [&](const auto &change) { return scope.isWithin(change.first, declaration); });
    changes.emplace_back(declaration, llvm::join(assignments, "\n"));
  }
}

std::string OuterScalars::header() const {
  const LoopLevel &outer = site_.loop;
  return site_.write.header(
      outer, widens()
                 ? Changes{{outer.start, blockBegin_},
                           {outer.test, text("{0} < {1}", outer.counter->getName(), blockEnd_)}}
                 : Changes());
}

std::string OuterScalars::around(const std::string &code) const {
  if (!widens())
    return code + epilogue_;
  const LoopLevel &outer = site_.loop;
  Writer &write = site_.write;
  Arithmetic math(site_.variables);
  const Arithmetic::Range range = math.enter(outer, Arithmetic::Exit::AtBound, blockBegin_);
  const size_t length = std::min(kLongestRow, llvm::bit_floor(kElementsInRows / rows_.size()));
  std::string setUp = text("{0} = {1} > {2} ? {3} + {2} : {4};\n", blockEnd_,
                           write.number(range.end - range.counter, math), length, blockBegin_,
                           write.formula(range.end, outer.counter, math));
  for (const auto &[scalar, row] : rows_)
    setUp += text("{0} {1}[{2}];\n", write.typeOf(scalar), row, length);
  return write.block(
      text("for ({0} {1} = {2}, {3}; {4}; {1} = {3})", write.typeOf(outer.counter), blockBegin_,
           write.spell(outer.start), blockEnd_,
           write.spell(outer.test, write.substitute(outer.counter, outer.test, blockBegin_))),
      setUp + code);
}

std::string OuterScalars::summary() const {
  std::vector<std::string> names;
  for (const VarDecl *scalar : llvm::make_first_range(rows_))
    names.push_back(quote(scalar->getName()));
  return names.empty() ? ""
                       : text(", with {0} widened to {1}", listed(names),
                              names.size() == 1 ? "a row" : "rows");
}

Changes OuterScalars::changesWithCounter(StringRef name) const {
  const LoopLevel &outer = site_.loop;
  Changes all = site_.write.substitute(outer.counter, outer.body, name);
  for (const auto &[scalar, home] : homes_) {
    const std::string element = site_.write.spell(home->expression, all);
    for (const Expr *use : site_.variables.usesIn(scalar, outer.body))
      all.emplace_back(use, element);
  }
  return all;
}

bool OuterScalars::isRepeated(const Stmt *step) const {
  return llvm::any_of(llvm::make_second_range(repeated_),
                      [&](size_t index) { return site_.loop.steps[index] == step; });
}

std::string OuterScalars::declarationsFor(ArrayRef<const Stmt *> steps) const {
  std::string code;
  for (const auto &[scalar, index] : repeated_)
    if (llvm::any_of(steps,
                     [&](const Stmt *s) { return !site_.variables.usesIn(scalar, s).empty(); }))
      code += site_.write.step(site_.loop, index);
  return code;
}

bool OuterScalars::declareAtUses(const VarDecl *scalar) {
  const Nest &nest = site_.nest;
  const size_t index = accessesTo(scalar, nest).front()->step;
  const Stmt *step = site_.loop.steps[index];
  if (!declaresOnly(step, scalar) || site_.variables.isWrittenIn(scalar, nullptr) ||
      llvm::any_of(nest.accessesIn(step),
                   [&](const Access *access) {
                     return access->scalar != scalar &&
                            (access->writes || site_.dependences.isOverwritten(*access));
                   }) ||
      llvm::any_of(llvm::drop_begin(nest.levels), [&](const LoopLevel &level) {
        return site_.variables.usesIn(scalar, level.loop) !=
               site_.variables.usesIn(scalar, level.body);
      }))
    return false;
  repeated_.emplace_back(scalar, index);
  dropped.insert(step);
  return true;
}

bool OuterScalars::keepInArray(const VarDecl *scalar) {
  const Nest &nest = site_.nest;
  const LoopLevel &outer = site_.loop;
  const std::vector<const Access *> uses = accessesTo(scalar, nest);
  const Stmt *first = outer.steps[uses.front()->step];
  const auto *last = dyn_cast<BinaryOperator>(outer.steps[uses.back()->step]);
  const bool adds =
      last && last->getOpcode() == BO_AddAssign && variableOf(last->getRHS()) == scalar &&
      scalar->getType()->isRealFloatingType() && isPlainSum(scalar, first, last, site_);
  const bool declared = declaresOnly(first, scalar) && scalar->getInitStyle() == VarDecl::CInit;
  if ((!adds && !assignmentOf(last)) || uses.front()->step == uses.back()->step ||
      !nest.isPrivate(scalar, outer) ||
      (!declared &&
       (!assignmentOf(first) || variableOf(assignmentOf(first)->getLHS()) != scalar)) ||
      !site_.variables.isDeadAfter(scalar, outer.loop) ||
      (!declared && site_.variables.isDeclaredIn(scalar, outer.loop)) ||
      !haveSameType(*last->getLHS(), *site_.variables.usesIn(scalar, last).front(),
                    site_.variables))
    return false;
  const std::vector<const Access *> parts = nest.accessesIn(last->getLHS());
  const Access *home = parts.empty() ? nullptr : parts.back();
  if (!home || home->scalar || !home->writes ||
      llvm::any_of(ArrayRef(parts).drop_back(),
                   [&](const Access *part) {
                     return part->expression != home->expression &&
                            (part->writes || site_.dependences.isOverwritten(*part));
                   }) ||
      site_.dependences.exists(*home, *home, Direction::Later) ||
      llvm::any_of(nest.accesses,
                   [&](const Access &other) {
                     // Only the scalar's first value may come from its element. Other iterations
                     // see no change.
                     const bool isOutside =
                         other.step < uses.front()->step || other.step > uses.back()->step ||
                         (other.step == uses.front()->step && !other.writes && !adds);
                     return other.expression != home->expression && !isOutside &&
                            site_.dependences.exists(*home, other, Direction::Same);
                   }) ||
      llvm::is_contained(llvm::make_second_range(homes_), home))
    return false;
  homes_[scalar] = home;
  unused.push_back(scalar);
  const std::string element = site_.write.spell(last->getLHS());
  for (const Expr *use : site_.variables.usesIn(scalar, outer.body))
    changes.emplace_back(use, element);
  rounds |= adds;
  const Expr *start = declared ? scalar->getInit() : assignmentOf(first)->getRHS();
  if (adds || isSame(*start, *last->getLHS(), site_.variables))
    dropped.insert(first);
  else if (declared)
    changes.emplace_back(first, text("{0} = {1};", element, site_.write.spell(start)));
  if (variableOf(last->getRHS()) == scalar)
    dropped.insert(outer.steps[uses.back()->step]);
  return true;
}

bool OuterScalars::computeFromCounters(const VarDecl *scalar) {
  const Nest &nest = site_.nest;
  const LoopLevel &outer = site_.loop;
  const LoopLevel &inner = nest.levels.back();
  const bool forget = site_.canForget(scalar);
  // An unsigned scalar may wrap, and then holds no value that the formula gives.
  if (nest.levels.size() != 2 || !scalar->getType()->isSignedIntegerType() ||
      nest.ast.getLangOpts().isSignedOverflowDefined() || !outer.countsUp() || !inner.countsUp() ||
      !llvm::is_contained(outer.steps, inner.loop) || !nest.isInvariant(*inner.first) ||
      !nest.isInvariant(*inner.last) || site_.variables.isDeclaredIn(scalar, outer.loop) ||
      !ASTContext::hasSameType(scalar->getType(), outer.counter->getType()) ||
      !ASTContext::hasSameType(scalar->getType(), inner.counter->getType()) ||
      (!forget && (outer.trips().value_or(0) == 0 || inner.trips().value_or(0) == 0)))
    return false;
  Writer &write = site_.write;
  Arithmetic math(site_.variables);
  const Polynomial before = math.valueOf(scalar);
  if (const Expr *given = site_.variables.valueBefore(scalar, outer.loop))
    if (const auto number = nest.valueOf(given);
        number && number->isConstant() && isSame(*given, *bare(given), site_.variables)) {
      math.assume(before, *number);
      math.assume(*number, before);
    }
  const Arithmetic::Range rows = math.enter(outer);
  const Arithmetic::Range columns = math.enter(inner);
  std::set<const Stmt *> updates;
  const auto stepOf = [&](const Stmt *step) {
    const auto update = updateOf(step, site_.variables);
    if (!update || variableOf(update->target) != scalar || update->operation == BO_Mul)
      return Polynomial();
    const auto amount = update->amount ? nest.valueOf(update->amount) : Polynomial(1);
    if (!amount || !amount->isConstant() ||
        (update->amount &&
         !ASTContext::hasSameUnqualifiedType(update->amount->getType(), scalar->getType())))
      return Polynomial();
    updates.insert(step);
    return *amount * (update->operation == BO_Sub ? -1 : 1);
  };
  Polynomial perColumn;
  for (const Stmt *step : inner.steps)
    perColumn = perColumn + stepOf(step);
  Polynomial perRow;
  Polynomial value = before;
  for (const Stmt *step : outer.steps) {
    if (step == inner.loop)
      value = value + perRow;
    perRow =
        perRow + (step == inner.loop ? perColumn * (columns.end - columns.first) : stepOf(step));
  }
  for (const Expr *use : site_.variables.usesIn(scalar, outer.loop))
    if (llvm::none_of(updates, [&](const Stmt *u) { return site_.variables.isWithin(use, u); }) &&
        (site_.variables.isWrite(use) || !site_.variables.isWithin(use, inner.body)))
      return false;
  if (!perColumn.isSmall() || !perRow.isSmall())
    return false;
  value =
      value + (rows.counter - rows.first) * perRow + (columns.counter - columns.first) * perColumn;
  const auto spelled = [&](const Polynomial &held) {
    // The scalar had this value, so only the steps on the way to it are in doubt.
    math.assumeFits(held, scalar->getType());
    return math.spellAs(held, *scalar, write.typeOf(scalar));
  };
  Changes own;
  for (const Stmt *step : inner.steps) {
    value = value + stepOf(step);
    if (updates.contains(step) || !mentions(step, scalar))
      continue;
    const std::optional<std::string> formula = spelled(value);
    if (!formula)
      return false;
    llvm::append_range(own, write.substitute(scalar, step, *formula));
  }
  const auto last = forget ? "" : spelled(before + (rows.end - rows.first) * perRow);
  if (!last)
    return false;
  llvm::append_range(changes, own);
  dropped.insert(updates.begin(), updates.end());
  if (!forget)
    epilogue_ += text("{0} = {1};\n", scalar->getName(), *last);
  return true;
}

} // namespace lanelint::loops
