// Leaves a loop as it is, and tells the compiler what it needs to know to vectorize it.
#include "clang-plugin/ast/Pragmas.h"
#include "clang-plugin/rewrites/loops/LoopRewrite.h"
#include "passes/cpu/loops/GccCauses.h"

#include <clang/AST/Attr.h>

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether no iteration touches memory that another one writes, apart from the `exempt` accesses.
bool isIndependent(Site &site, llvm::function_ref<bool(const Access &)> exempt) {
  for (const Access &source : site.nest.accesses)
    for (const Access &sink : site.nest.accesses)
      if (!exempt(source) && !exempt(sink) &&
          site.dependences.exists(source, sink, Direction::Later))
        return false;
  return true;
}

/// For GCC, which makes at most 10 tests for overlap before a loop.
void declareIndependent(Site &site) {
  if (!site.context.isGcc || site.finding.rule != kSimdAliasing || !site.isPlainLoop() ||
      !isIndependent(site, [](const Access &access) { return access.scalar; }))
    return;
  Writer &write = site.write;
  site.offer("declare the iterations independent",
             independencePragma(/*forGcc=*/true) +
                 write.block(write.header(site.loop), write.body(site.loop)));
}

/// The variables in the `reduction` clauses of a directive.
std::set<StringRef> reducedBy(ArrayRef<StringRef> words) {
  std::set<StringRef> names;
  for (size_t at = 0; at + 4 < words.size(); ++at)
    if (words[at] == "reduction" && words[at + 3] == ":")
      for (const StringRef word :
           words.drop_front(at + 4).take_until([](StringRef w) { return w == ")"; }))
        names.insert(word);
  return names;
}

/// The threads of `omp for` share out a sum, but each still adds its own terms in order.
void addSimdClause(Site &site) {
  const Stmt &loop = *site.loop.loop;
  const auto pragmas =
      pragmasBefore(loop, *site.variables.parentOf(&loop), site.context.preprocessing);
  if (site.finding.rule != kSimdReduction || !pragmas || pragmas->size() != 1 ||
      !site.isPlainLoop())
    return;
  const ArrayRef<StringRef> words = pragmas->front();
  const auto *const keyword = llvm::find(words.take_front(3), "for");
  const std::set<StringRef> reduced = reducedBy(words);
  const auto isExempt = [&](const Access &access) {
    const VarDecl *variable = variableOf(access.expression);
    return (access.scalar && site.variables.isDeclaredIn(access.scalar, &loop)) ||
           (variable && reduced.contains(variable->getName()));
  };
  const auto range = site.context.source.rangeOf(loop.getSourceRange());
  if (!range || reduced.empty() || words.front() != "omp" || keyword == words.take_front(3).end() ||
      llvm::any_of(words,
                   [](StringRef word) {
                     return llvm::is_contained({"simd", "ordered", "collapse", "inscan"}, word);
                   }) ||
      !site.context.preprocessing.isMovable(loop.getSourceRange()) ||
      !isIndependent(site, isExempt))
    return;
  const SourceManager &sources = site.nest.ast.getSourceManager();
  const unsigned offset =
      keyword->end() - sources.getBufferData(sources.getFileID(loop.getBeginLoc())).begin();
  site.offer(Fix{"add 'simd' to the directive, which changes rounding",
                 Safety::Unsafe,
                 {{range->file, offset, 0, " simd"}}});
}

/// GCC computes a floating-point value only on the branch that needs it, in case that traps.
void allowSpeculation(Site &site) {
  if (!site.context.isGcc || site.finding.rule != kSimdControlFlow ||
      !std::any_cast<MayTrap>(&site.finding.facts))
    return;
  const StringRef proviso = "provided that nothing tests or traps floating-point exceptions";
  site.offer(Fix{text("build with -fno-trapping-math, {0}", proviso), Safety::Manual}).flags = {
      "-fno-trapping-math"};
  // GCC does not inline such a function into one that lacks the attribute.
  const FunctionDecl &function = site.variables.function;
  const SourceEditor &source = site.context.source;
  const auto start = source.rangeOf(function.getBeginLoc());
  if (!start || !source.startsLine(*start) || function.isInlined() ||
      function.isTemplateInstantiation() || function.getDescribedFunctionTemplate() ||
      site.context.preprocessing.setsOption("optimize", site.variables.start) ||
      llvm::any_of(function.attrs(),
                   [](const Attr *given) { return given->isStandardAttributeSyntax(); }))
    return;
  const std::string lines = llvm::join(
      std::array<StringRef, 4>{"#if defined(__GNUC__) && !defined(__clang__)",
                               "__attribute__((optimize(\"no-trapping-math\")))", "#endif", ""},
      source.newline(*start) + source.indentOf(*start));
  site.offer(Fix{
      text("let GCC compute both branches in {0}, {1}", quote(function.getNameAsString()), proviso),
      Safety::Unsafe,
      {start->before(lines)}});
}

const Registered<Rewrite> kIndependent({"independent", forLoops(declareIndependent), Interchanged});
const Registered<Rewrite> kSimdClause({"simd-clause", forLoops(addSimdClause), InPlace});
const Registered<Rewrite> kSpeculation({"speculation", forLoops(allowSpeculation), Promised});

} // namespace
} // namespace lanelint::loops
