// Swaps x and y within a block, in the kernel and at its launches. The same threads do the same
// work, and only fall into other warps.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace syntax;

namespace {

bool swapBlock(const Placed &launch, const RewriteContext &context, Fix &fix) {
  const SourceEditor &source = context.source;
  const Expr *shape = launchShape(launch, 1);
  const VarDecl *variable = variableOf(shape);
  const bool fixed =
      variable && variable->isLocalVarDecl() && !mayChange(launch.function->getBody(), variable);
  const auto *made = dyn_cast_or_null<CXXConstructExpr>(bare(fixed ? variable->getInit() : shape));
  if (made && made->getNumArgs() == 3 && !isa<CXXDefaultArgExpr>(made->getArg(1))) {
    const auto x = source.rangeOf(made->getArg(0)->getSourceRange());
    const auto y = source.rangeOf(made->getArg(1)->getSourceRange());
    if (x && y && source.text(*x) == source.text(*y))
      return true;
    if (x && y && !fixed) {
      fix.edits.insert(fix.edits.end(), {x->replacedBy(source.text(*y).str()),
                                         y->replacedBy(source.text(*x).str())});
      return true;
    }
  }
  const auto range = source.rangeOf(shape->getSourceRange());
  if (!range || !variable || !variable->getType()->isRecordType())
    return false;
  fix.edits.push_back(range->replacedBy(text("dim3({0}.y, {0}.x, {0}.z)", source.text(*range))));
  return true;
}

class SwapAxes : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
    const auto kernel =
        finding.rule == "simt-uncoalesced-access" ? Kernel::of(finding, context) : std::nullopt;
    const std::vector<Placed> launches = kernel ? kernel->launches() : std::vector<Placed>();
    if (!kernel || launches.empty() || kernel->cooperates(/*allowBarriers=*/true))
      return;
    Fix fix{"swap x and y within the block"};
    bool editable = true;
    bool usesY = false;
    // The pattern has the branches that an instantiation leaves out.
    if (kernel->function().isTemplateInstantiation())
      editable = llvm::none_of(allOf<IfStmt>(&kernel->body()), std::mem_fn(&IfStmt::isConstexpr));
    walk(&kernel->body(), [&](const Stmt &part, ArrayRef<const Stmt *>) {
      const std::string name = builtinName(part);
      if ((!name.starts_with("threadIdx") && !name.starts_with("blockDim")) || name.ends_with('z'))
        return true;
      const auto axis = context.source.rangeOf(part.getEndLoc());
      editable &= axis && !part.getEndLoc().isMacroID();
      usesY |= name == "threadIdx.y";
      if (axis)
        fix.edits.push_back(axis->replacedBy(name.ends_with('x') ? "y" : "x"));
      return false;
    });
    if (!editable || !usesY || !llvm::all_of(launches, [&](const Placed &launch) {
          return swapBlock(launch, context, fix);
        }))
      return;
    const SourceManager &sources = context.ast.getSourceManager();
    if (llvm::any_of(kernel->function().redecls(), [&](const FunctionDecl *declared) {
          return !sources.isInMainFile(declared->getLocation());
        })) {
      fix.safety = Safety::Unsafe;
      fix.title += ", if no other file launches the kernel";
    }
    candidates.push_back(kernel->cheaper(std::move(fix), Space::Global));
  }
};

const Rewrites::Add<SwapAxes> kRegistration("swap-axes", "");

} // namespace
} // namespace lanelint::gpu
