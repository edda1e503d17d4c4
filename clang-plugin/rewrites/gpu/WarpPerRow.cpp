// Gives each thread's rows to a warp, or to a part of one if they are short, and launches that many
// more.
#include "clang-plugin/rewrites/gpu/WarpCode.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// So many lanes fill a sector with floats.
constexpr unsigned kFewestLanes = 8;
/// With fewer elements for each lane, the exchange of the sums outweighs the loads.
constexpr unsigned kElementsEach = 4;

unsigned lanesFor(const Stmt &loop, const Variables &scope) {
  const std::optional<std::int64_t> trips = Nest(loop, scope).top().trips();
  if (!trips)
    return kWarpLanes;
  const auto length = static_cast<std::uint64_t>(*trips);
  return std::min(
      llvm::bit_floor(length),
      std::clamp<std::uint64_t>(llvm::bit_floor(length / kElementsEach), kFewestLanes, kWarpLanes));
}

/// Whether the thread's place along x counts only through its number in the grid.
bool usesOnlyIndex(const Kernel &kernel, const VarDecl &index) {
  const Variables &scope = kernel.variables();
  bool usesMore = false;
  walk(&kernel.body(), [&](const Stmt &part, ArrayRef<const Stmt *>) {
    const std::optional<GridValue> value = gridValueOf(part);
    const VarDecl *variable = variableOf(&part);
    usesMore |= (value && value->axis == 0) || (variable && variable->hasAttr<CUDASharedAttr>());
    return !value && &part != index.getInit();
  });
  return !usesMore && !scope.jumps && index.getInitStyle() == VarDecl::CInit &&
         llvm::none_of(allOf<DeclRefExpr>(index.getInit()), [](const DeclRefExpr *use) {
           return variableOf(use) && variableOf(use)->hasLocalStorage();
         });
}

std::optional<Fix> byWarps(const Kernel &kernel, const Stmt &loop, const Location &where) {
  const Variables &scope = kernel.variables();
  const SourceEditor &source = scope.program.source;
  const auto [declaration, index] = kernel.indexOn('x');
  const unsigned lanes = lanesFor(loop, scope);
  const auto statement = declaration ? source.rangeOfStatement(*declaration) : std::nullopt;
  const auto value = index ? source.rangeOf(index->getInit()->getSourceRange()) : std::nullopt;
  const std::vector<Edit> grids = kernel.multiplyGrids(lanes);
  if (lanes < 2 || !statement || !value || kernel.cooperates() || !usesOnlyIndex(kernel, *index))
    return std::nullopt;
  const WarpCode::Group group{freshName("lane", scope),
                              lanes == kWarpLanes ? kAllLanes.str() : freshName("group", scope),
                              lanes};
  const auto convert = [&](WarpCode &code) {
    const ArrayRef<Stmt *> all(kernel.body().body_begin(), kernel.body().size());
    // Nothing can use the lane before it is declared.
    return llvm::all_of(all.take_until([&](const Stmt *s) { return s == declaration; }),
                        llvm::IsaPred<DeclStmt>) &&
           code.convert(kernel.body());
  };
  WarpCode probe(kernel, group);
  if (!convert(probe) || !probe.shares(where))
    return std::nullopt;
  WarpCode code(kernel, group);
  std::string lines = text("const int {0} = threadIdx.x % {1};\n", group.lane, lanes);
  if (lanes < kWarpLanes && probe.usesMask() && kernel.dialect() == Dialect::Cuda)
    lines += text("const unsigned {0} = {1:x}u << (threadIdx.x % 32 - {2});\n", group.mask,
                  (1U << lanes) - 1, group.lane);
  code.insertAfter(endOfLine(*statement, source), *statement, lines);
  convert(code);
  Fix fix =
      code.fix(lanes == kWarpLanes
                   ? "give each row to a warp, and launch 32 times the blocks"
                   : text("give each row to {0} lanes, and launch {0} times the blocks", lanes));
  // The number of a thread could pass 32 bits where that of its row does not.
  fix.edits.push_back(
      value->replacedBy(scope.ast.getIntWidth(bare(index->getInit())->getType()) > 32
                            ? text("{0} / {1}", operandText(*index->getInit(), source), lanes)
                            : text("blockIdx.x * (blockDim.x / {0}) + threadIdx.x / {0}", lanes)));
  // The other dialects' exchanges between lanes have not been run.
  if (const auto body = source.rangeOfStatement(kernel.body());
      body && (grids.empty() || kernel.dialect() != Dialect::Cuda)) {
    fix.safety = Safety::Manual;
    fix.code = excerpt(*body, fix.edits, source);
  } else if (grids.empty()) {
    return std::nullopt;
  }
  llvm::append_range(fix.edits, grids);
  return fix;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const bool suits = llvm::is_contained(
      {kSimtUncoalescedAccess, kSimtAosLayout, kSimtAtomicContention}, finding.rule);
  const auto kernel =
      suits && context.dialect != Dialect::OpenCl ? Kernel::of(finding, context) : std::nullopt;
  const std::vector<Placed> loops = kernel ? context.loopsAt(finding.where) : std::vector<Placed>();
  if (loops.empty() || !kernel->likelyHasWholeWarps())
    return;
  std::optional<Fix> fix = agreed(loops, [&](const Placed &loop) {
    return isKernel(*loop.function)
               ? byWarps(Kernel::of(*loop.function, context), *loop.statement, finding.where)
               : std::nullopt;
  });
  if (!fix || !kernel->promiseAlike(*fix))
    return;
  addPromise(*fix, "every block has whole warps along x");
  if (fix->safety != Safety::Manual)
    kernel->promiseNoOtherLaunch(*fix);
  // A grid that is not enlarged would only seem to be faster.
  const Candidate made = kernel->cheaper(std::move(*fix), Space::Global);
  candidates.push_back(made.fix.safety == Safety::Manual ? made : kernel->faster(made));
}

const Registered<Rewrite> kRewrite({"warp-per-row", propose});

} // namespace
} // namespace lanelint::gpu
