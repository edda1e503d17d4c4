#include "clang-plugin/ast/Pragmas.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SetVector.h>

namespace lanelint::ast {

using namespace clang;

namespace {

bool startsWith(ArrayRef<StringRef> words, ArrayRef<StringRef> start) {
  return words.take_front(start.size()) == start;
}

/// It says nothing of the statement after it.
bool isInert(ArrayRef<StringRef> words) {
  return words.empty() ||
         llvm::is_contained({"scop", "endscop", "region", "endregion", "mark", "message"},
                            words.front()) ||
         startsWith(words, {"GCC", "diagnostic"}) || startsWith(words, {"clang", "diagnostic"});
}

/// It takes the body of its statement as it comes, unlike `collapse`, `ordered`, `simd` or `tile`.
bool ignoresInnerLoops(ArrayRef<StringRef> words) {
  if (isInert(words) || llvm::is_contained({"unroll", "nounroll"}, words.front()) ||
      startsWith(words, {"GCC", "unroll"}))
    return true;
  int depth = 0;
  return words.front() == "omp" && llvm::all_of(words.drop_front(), [&](StringRef word) {
           depth += static_cast<int>(word == "(") - static_cast<int>(word == ")");
           return depth > 0 ||
                  llvm::is_contained(
                      {")",        ",",           "parallel", "for",          "single",
                       "master",   "critical",    "task",     "sections",     "section",
                       "schedule", "num_threads", "private",  "firstprivate", "shared",
                       "default",  "reduction",   "nowait",   "if",           "proc_bind"},
                      word);
         });
}

/// The token that the AST has before a statement that is no part of a block.
SourceLocation tokenBefore(const Stmt &statement, const Stmt &parent) {
  if (const auto *branch = dyn_cast<IfStmt>(&parent))
    return branch->getElse() == &statement ? branch->getElseLoc() : branch->getRParenLoc();
  if (const auto *counted = dyn_cast<ForStmt>(&parent))
    return counted->getRParenLoc();
  if (const auto *ranged = dyn_cast<CXXForRangeStmt>(&parent))
    return ranged->getRParenLoc();
  if (const auto *repeated = dyn_cast<WhileStmt>(&parent))
    return repeated->getRParenLoc();
  if (const auto *choice = dyn_cast<SwitchStmt>(&parent))
    return choice->getRParenLoc();
  return isa<DoStmt>(parent) ? parent.getBeginLoc() : SourceLocation();
}

} // namespace

std::optional<std::vector<std::vector<StringRef>>>
pragmasBefore(const Stmt &statement, const Stmt &parent, const Preprocessing &preprocessing) {
  if (statement.getBeginLoc().isMacroID())
    return std::nullopt;
  const Outline &outline = preprocessing.outlineAt(statement.getBeginLoc());
  const SourceLocation expected = tokenBefore(statement, parent);
  std::vector<std::vector<StringRef>> pragmas;
  // Each branch of a conditional ahead of the statement may be the one that leads up to it.
  llvm::SetVector<size_t> starts;
  starts.insert(outline.indexAt(statement.getBeginLoc()));
  for (size_t done = 0; done < starts.size(); ++done) {
    const size_t next = starts[done];
    if (next == 0)
      return std::nullopt;
    for (const Outline::Branch &branch : outline.branches)
      if (branch.end == outline.tokens[next].place)
        starts.insert(outline.indexAt(branch.begin));
    const Outline::Token &previous = outline.tokens[next - 1];
    if (previous.directive) {
      starts.insert(*previous.directive);
      if (outline.directiveOf(previous) == "pragma")
        llvm::transform(outline.directiveAt(*previous.directive).drop_front(),
                        std::back_inserter(pragmas.emplace_back()),
                        std::mem_fn(&Outline::Token::text));
    } else if (expected.isValid()
                   ? previous.place != expected
                   : !llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::colon},
                                         previous.kind)) {
      return std::nullopt;
    }
  }
  return pragmas;
}

bool isFreeOfPragmas(const Stmt &loop, const Variables &scope) {
  const Stmt *statement = &loop;
  for (const Stmt *parent = scope.parentOf(statement); parent;
       statement = parent, parent = scope.parentOf(parent)) {
    // Clang has turned a pragma or an attribute into this, and what it says is in the text too.
    if (isa<AttributedStmt>(parent) && statement == &loop)
      return false;
    // The first statement of `omp sections` is a section without saying so.
    if (statement == scope.parentOf(&loop) && isa<CompoundStmt>(parent) &&
        isa<CompoundStmt>(statement)) {
      const auto pragmas = pragmasBefore(*statement, *parent, scope.program.preprocessing);
      if (!pragmas || llvm::any_of(*pragmas, [](ArrayRef<StringRef> words) {
            return llvm::is_contained(words, "sections");
          }))
        return false;
    }
    if (statement != &loop && !isLoop(*statement))
      continue;
    const Stmt *outer = isa<AttributedStmt>(parent) ? scope.parentOf(parent) : parent;
    const auto pragmas = pragmasBefore(*statement, *outer, scope.program.preprocessing);
    if (!pragmas || !llvm::all_of(*pragmas, statement == &loop ? isInert : ignoresInnerLoops))
      return false;
  }
  return true;
}

} // namespace lanelint::ast
