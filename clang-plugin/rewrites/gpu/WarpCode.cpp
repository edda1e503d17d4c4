#include "clang-plugin/rewrites/gpu/WarpCode.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/rewrites/loops/Writer.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

bool isZero(const Expr *value, const Variables &scope) {
  Expr::EvalResult result;
  return value && settingsOf(value, scope).empty() && value->EvaluateAsRValue(result, scope.ast) &&
         (result.Val.isInt() ? result.Val.getInt() == 0
                             : result.Val.isFloat() && result.Val.getFloat().isZero());
}

/// The last token of a statement, and the start of its line.
std::optional<std::pair<TextRange, TextRange>> extentOf(const Stmt &statement,
                                                        const SourceEditor &source) {
  const auto *hinted = dyn_cast<AttributedStmt>(&statement);
  const auto range = source.rangeOfStatement(hinted ? *hinted->getSubStmt() : statement);
  return range ? std::optional(std::pair(endOfLine(*range, source), *range)) : std::nullopt;
}

} // namespace

WarpCode::WarpCode(const Kernel &kernel, Group group)
    : kernel_(kernel), scope_(kernel.variables()), source_(scope_.program.source),
      group_(std::move(group)) {}

void WarpCode::insertAfter(const TextRange &token, const TextRange &indentedLike, StringRef lines) {
  insertions_.try_emplace(token.end, token.after("")).first->second.text +=
      onNewLines(lines, indentedLike, source_);
}

bool WarpCode::insertBefore(const Stmt &statement, StringRef lines) {
  const auto *block = dyn_cast_or_null<CompoundStmt>(scope_.parentOf(&statement));
  const auto own = extentOf(statement, source_);
  if (!block || !own)
    return lines.empty();
  const auto *const position = llvm::find(block->body(), &statement);
  std::optional<TextRange> previous = source_.rangeOf(block->getLBracLoc());
  if (position != block->body_begin()) {
    const auto before = extentOf(*position[-1], source_);
    previous = before ? std::optional(before->first) : std::nullopt;
  } else if (previous) {
    previous = endOfLine(*previous, source_);
  }
  if (previous)
    insertAfter(*previous, own->second, lines);
  return previous.has_value();
}

bool WarpCode::replace(const Stmt &node, std::string with) {
  const auto range = source_.rangeOf(node.getSourceRange());
  if (range)
    edits_.push_back(range->replacedBy(std::move(with)));
  return range.has_value();
}

std::string WarpCode::wait() {
  usesMask_ = true;
  pending_ = {};
  return text("__syncwarp({0});\n", group_.mask == kAllLanes ? "" : group_.mask);
}

bool WarpCode::order(const Stmt &statement, const Stmt *code) {
  const auto elements = elementsIn(code, scope_);
  if (!elements)
    return false;
  if (llvm::any_of(*elements, [&](const Element &each) {
        return pending_.written.contains(each.array) ||
               (each.writes && pending_.read.contains(each.array));
      })) {
    if (kernel_.dialect() != Dialect::Cuda || !isa<CompoundStmt>(scope_.parentOf(&statement)) ||
        !insertBefore(statement, wait()))
      return false;
  }
  for (const Element &each : *elements)
    for (Touched *touched : {&pending_, &all_})
      (each.writes ? touched->written : touched->read).insert(each.array);
  return true;
}

bool WarpCode::convertStore(const Stmt &statement) {
  const auto *branch = dyn_cast<IfStmt>(scope_.parentOf(&statement));
  const auto range = source_.rangeOfStatement(statement);
  // The other lanes would miss a variable that it sets, and an `else` would go to the new `if`.
  if (!range || scope_.setsOuterVariable(&statement, {}) || (branch && branch->getElse()))
    return false;
  edits_.push_back(range->before(text("if ({0} == 0) ", group_.lane)));
  return true;
}

bool WarpCode::convertLoop(const Stmt &statement, const SharedLoop &loop) {
  const ForStmt &counted = *loop.counted.loop;
  const auto extent = extentOf(statement, source_);
  if (!extent || !order(statement, &counted))
    return false;
  const std::string indent = source_.indentStep(extent->second);
  std::string before;
  std::string after;
  for (const auto &[variable, combine] : loop.results) {
    if (combine.empty() && !isZero(scope_.valueBefore(variable, &statement), scope_))
      before += text("if ({0} != 0) {1} = 0;\n", group_.lane, variable->getName());
    after += butterfly(variable->getName(), combine, group_.lanes, group_.mask, indent, kernel_);
    rounds_ |= variable->getType()->isFloatingType();
  }
  for (const SharedLoop::StoredSum &sum : loop.storedSums) {
    const Nest nest(counted, scope_);
    loops::Writer write(nest);
    const std::string name =
        *names_.insert(freshName(write.fresh(sum.array->getName(), "sum"), scope_, names_)).first;
    const std::string type = writtenTypeOf(*sum.element, scope_);
    const std::string element = source_.text(sum.element->getSourceRange());
    // A loop that does not run leaves the element alone.
    const std::string runs = nest.top().counter ? write.entryTest(nest.top()) : "";
    if (type.empty() || element.empty() || !nest.top().counter ||
        (runs.empty() && !nest.top().trips()) ||
        !llvm::all_of(sum.uses, [&](const Expr *use) { return replace(*use, name); }))
      return false;
    before += text("{0} {1} = 0;\n", type, name);
    after += butterfly(name, "", group_.lanes, group_.mask, indent, kernel_) +
             text("if ({0} == 0{1}) {2} += {3};\n", group_.lane, runs.empty() ? "" : " && " + runs,
                  element, name);
    rounds_ |= sum.element->getType()->isFloatingType();
  }
  const auto elements = elementsIn(&counted, scope_);
  rounds_ |= llvm::any_of(*elements, std::mem_fn(&Element::isAtomic));
  if (!after.empty()) {
    if (!insertBefore(statement, before) || !isa<CompoundStmt>(scope_.parentOf(&statement)))
      return false;
    insertAfter(extent->first, extent->second, after);
    usesMask_ = true;
  }
  shared_.push_back(source_.spanOf(counted.getSourceRange()));
  const Expr &start = *loop.counted.start;
  return replace(start, isZero(&start, scope_)
                            ? group_.lane
                            : text("{0} + {1}{2}", operandText(start, source_),
                                   group_.isSigned ? "" : "(int)", group_.lane)) &&
         replace(*counted.getInc(),
                 text("{0} += {1}", loop.counted.counter->getName(), group_.lanes));
}

/// A branch or a loop that all lanes take alike.
bool WarpCode::convertParts(const Stmt &statement) {
  const auto *hinted = dyn_cast<AttributedStmt>(&statement);
  const Stmt &own = hinted ? *hinted->getSubStmt() : statement;
  const auto *branch = dyn_cast<IfStmt>(&own);
  const auto *loop = dyn_cast<ForStmt>(&own);
  const auto elements = elementsIn(&own, scope_);
  if ((!branch && !loop) || !elements)
    return false;
  std::vector<const Stmt *> bodies{branch ? branch->getThen() : loop->getBody()};
  if (branch && branch->getElse())
    bodies.push_back(branch->getElse());
  for (const Stmt *head : own.children())
    if (head && !llvm::is_contained(bodies, head)) {
      // A loop's test runs again after the body, with no place for a wait.
      const auto isStored = [&](const Element &read) {
        return scope_.isWithin(read.lvalue, head) &&
               (read.writes || (loop && llvm::any_of(*elements, [&](const Element &other) {
                                  return other.writes && other.array == read.array;
                                })));
      };
      if (llvm::any_of(*elements, isStored) || !order(statement, head))
        return false;
    }
  // A wait inside may be skipped, and a loop's body also follows itself.
  Touched after = pending_;
  for (const Element &each : *elements)
    (each.writes ? after.written : after.read).insert(each.array);
  const Touched before = loop ? after : pending_;
  for (const Stmt *body : bodies) {
    pending_ = before;
    if (!convert(*body))
      return false;
  }
  pending_ = after;
  return true;
}

bool WarpCode::convert(const Stmt &statement) {
  if (isa<CompoundStmt>(statement))
    return llvm::all_of(statement.children(), [&](const Stmt *part) { return convert(*part); });
  if (isa<NullStmt, BreakStmt, ContinueStmt>(statement) ||
      (isa<ReturnStmt>(statement) && statement.children().empty()))
    return true;
  const auto *hinted = dyn_cast<AttributedStmt>(&statement);
  if (const std::optional<SharedLoop> loop =
          asSharedLoop(hinted ? *hinted->getSubStmt() : statement, kernel_);
      loop && (loop->walksRow || group_.sharesAnyLoop))
    return convertLoop(statement, *loop);
  if (!isa<Expr, DeclStmt>(statement))
    return convertParts(statement);
  const auto elements = elementsIn(&statement, scope_);
  if (!elements || !order(statement, &statement))
    return false;
  rounds_ |= llvm::any_of(*elements, std::mem_fn(&Element::isAtomic));
  return llvm::none_of(*elements, std::mem_fn(&Element::writes)) ||
         (isa<Expr>(statement) && convertStore(statement));
}

bool WarpCode::shares(const Location &where) const {
  return llvm::any_of(shared_, [&](const SourceSpan &loop) { return loop.contains(where); });
}

Fix WarpCode::fix(std::string action) const {
  Fix made{std::move(action), Safety::Safe, edits_};
  for (const Edit &insertion : llvm::make_second_range(insertions_)) {
    // Statements may follow each other with no space between them.
    const auto same = llvm::find_if(
        made.edits, [&](const Edit &edit) { return edit.offset == insertion.offset; });
    if (same != made.edits.end())
      same->text.insert(0, insertion.text + " ");
    else if (!insertion.text.empty())
      made.edits.push_back(insertion);
  }
  if (rounds_) {
    made.title += ", which changes rounding";
    made.safety = Safety::Unsafe;
  }
  const auto mayOverlap = [](const VarDecl *a, const VarDecl *b) {
    const auto isApart = [](const VarDecl *array) {
      return array->getType().isRestrictQualified() || array->hasAttr<CUDASharedAttr>();
    };
    return a != b && !isApart(a) && !isApart(b) && (isa<ParmVarDecl>(a) || isa<ParmVarDecl>(b));
  };
  if (llvm::any_of(all_.written, [&](const VarDecl *store) {
        return llvm::any_of(llvm::concat<const VarDecl *const>(all_.read, all_.written),
                            [&](const VarDecl *other) { return mayOverlap(store, other); });
      }))
    addPromise(made, "its arrays do not overlap");
  return made;
}

} // namespace lanelint::gpu
