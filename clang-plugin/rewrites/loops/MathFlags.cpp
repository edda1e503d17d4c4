// Finds the fewest compiler flags under which a loop's math calls vectorize.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

#include <clang/Basic/TargetInfo.h>

namespace lanelint::loops {

using namespace clang;

namespace {

bool callsMath(const Site &site) {
  return anyWithin(site.loop.body, [&](const Stmt &node) {
    const auto *call = dyn_cast<CallExpr>(&node);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    return callee && call->getType()->isRealFloatingType() &&
           (callee->getBuiltinID() != 0 || callee->isInStdNamespace());
  });
}

/// No processor has vector instructions for these, so no flag helps that brings no library.
bool needsLibrary(const Site &site) {
  return anyWithin(site.loop.body, [&](const Stmt &node) {
    const auto *call = dyn_cast<CallExpr>(&node);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
    name.consume_back("f");
    // Some constant powers become products or roots.
    const bool isPower =
        name == "pow" && call->getNumArgs() == 2 && !call->getArg(1)->isEvaluatable(site.nest.ast);
    return (isPower || llvm::is_contained({"sin", "cos", "tan", "exp", "log"}, name)) &&
           anyWithin(call, [](const Stmt &part) { return isa<ArraySubscriptExpr>(part); });
  });
}

/// The finding must be gone, and not merely a note.
std::optional<std::string> confirmVectorCalls(const FixTrial &trial) {
  for (const Finding &finding : trial.after.findings)
    if (finding.rule == kSimdCall && trial.region.contains(finding.where))
      return std::nullopt;
  for (const LoopRecord &loop : trial.after.loops)
    if (loop.vectorized && trial.region.contains(loop.where))
      return text("vectorizes {0} wide", loop.width);
  return std::nullopt;
}

void plan(Site &site) {
  if (site.finding.rule != kSimdCall || !callsMath(site))
    return;
  const auto offer = [&](const Arguments &flags, StringRef price) {
    Candidate &added =
        site.offer(Fix{text("build with {0}, {1}", llvm::join(flags, " "), price), Safety::Manual});
    added.flags = flags;
    added.confirm = confirmVectorCalls;
  };
  const bool setsErrno = site.nest.ast.getLangOpts().MathErrno;
  const llvm::Triple &target = site.nest.ast.getTargetInfo().getTriple();
  if (setsErrno && !needsLibrary(site))
    offer({"-fno-math-errno"}, "provided that nothing reads errno after a math call");
  if (!target.isOSGlibc())
    return;
  if (site.context.isGcc)
    offer({"-ffast-math"},
          "which changes rounding throughout the file and rules out NaN and infinity");
  else
    offer(setsErrno ? Arguments{"-fno-math-errno", "-fveclib=libmvec"}
                    : Arguments{"-fveclib=libmvec"},
          "which may change the last bits of the results and leaves errno unset");
}

const Registered<Rewrite> kRewrite({"math-flags", forLoops(plan), Promised});

} // namespace
} // namespace lanelint::loops
