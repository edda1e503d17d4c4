#include "clang-plugin/ast/Pragmas.h"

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

} // namespace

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
      const auto pragmas = scope.program.preprocessing.pragmasBefore(*statement, *parent);
      if (!pragmas || llvm::any_of(*pragmas, [](ArrayRef<StringRef> words) {
            return llvm::is_contained(words, "sections");
          }))
        return false;
    }
    if (statement != &loop && !isLoop(*statement))
      continue;
    const Stmt *outer = isa<AttributedStmt>(parent) ? scope.parentOf(parent) : parent;
    const auto pragmas = scope.program.preprocessing.pragmasBefore(*statement, *outer);
    if (!pragmas || !llvm::all_of(*pragmas, statement == &loop ? isInert : ignoresInnerLoops))
      return false;
  }
  return true;
}

} // namespace lanelint::ast
