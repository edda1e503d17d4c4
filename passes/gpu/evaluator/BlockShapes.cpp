#include "passes/gpu/evaluator/BlockShapes.h"

#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kUsualThreads = 256;
/// Also where warps are wider.
constexpr unsigned kUsualRow = 32;
/// A smaller factor is the number of results that a block's first threads store.
constexpr unsigned kNarrowestTile = 4;

std::optional<unsigned> axisOf(const Value *value, Builtin::Kind kind) {
  while (isa<ZExtInst, SExtInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  const auto *call = dyn_cast<CallBase>(value);
  const Builtin builtin = call ? classifyCall(*call) : Builtin();
  return builtin.kind == kind ? std::optional(builtin.axis) : std::nullopt;
}

void findTile(const Value *scaled, const Value *added, IndexUse &use) {
  const Value *block = nullptr;
  std::uint64_t factor = 0;
  const auto axis = axisOf(added, Builtin::Kind::ThreadIndex);
  if (axis && match(scaled, m_c_Mul(m_Value(block), m_ConstantInt(factor))) &&
      axisOf(block, Builtin::Kind::BlockIndex) && isUInt<16>(factor) &&
      (*axis != 0 || factor >= kNarrowestTile) &&
      (use.tile[*axis] == 0 || factor < use.tile[*axis]))
    use.tile[*axis] = factor;
}

/// The common shapes for as many axes as the kernel reads, then smaller ones for small tiles.
std::pair<std::vector<Shape>, std::vector<Shape>> commonShapes(const IndexUse &use, unsigned warp) {
  const unsigned threads = use.maxThreads != 0 ? use.maxThreads : kUsualThreads;
  const auto rest = [&](unsigned taken) { return std::max(1U, threads / taken); };
  if (use.threadAxes[2])
    return {{{warp, rest(2 * warp), 2}, {8, 8, rest(64)}}, {{8, 4, 2}, {4, 4, 4}}};
  if (use.threadAxes[1] && !use.threadAxes[0])
    return {{{1, threads, 1}, {1, std::min(threads, 2 * warp), 1}}, {{1, warp, 1}}};
  if (use.threadAxes[1])
    return {{{kUsualRow, rest(kUsualRow), 1}, {16, rest(16), 1}, {warp, rest(warp), 1}},
            {{warp, 4, 1}, {16, 8, 1}, {warp, 2, 1}, {16, 4, 1}, {8, 8, 1}, {4, 4, 1}}};
  return {{{threads, 1, 1}, {std::min(threads, 2 * warp), 1, 1}}, {{warp, 1, 1}, {16, 1, 1}}};
}

} // namespace

IndexUse findIndexUse(const Function &kernel) {
  IndexUse use{.maxThreads = maxThreadsOf(kernel)};
  for (const Instruction &instruction : instructions(kernel)) {
    if (const auto axis = axisOf(&instruction, Builtin::Kind::ThreadIndex))
      use.threadAxes[*axis] = true;
    if (const auto axis = axisOf(&instruction, Builtin::Kind::BlockIndex))
      use.gridAxes[*axis] = true;
    if (instruction.getOpcode() == Instruction::Add) {
      findTile(instruction.getOperand(0), instruction.getOperand(1), use);
      findTile(instruction.getOperand(1), instruction.getOperand(0), use);
    }
  }
  return use;
}

std::vector<Shape> plausibleShapes(const IndexUse &use, const PartialShape &known,
                                   const Target &target, function_ref<bool(const Shape &)> fits) {
  const unsigned most = use.maxThreads != 0 ? std::min(use.maxThreads, target.maxBlockThreads)
                                            : target.maxBlockThreads;
  const auto complete = [&](Shape shape) {
    for (size_t axis = 0; axis < 3; ++axis)
      shape[axis] = known[axis].value_or(shape[axis]);
    for (size_t axis = 3; axis-- > 0;)
      while (!known[axis] && shape[axis] > 1 && volume(shape) > most)
        shape[axis] /= 2;
    return shape;
  };
  std::vector<Shape> shapes;
  const auto consider = [&](const Shape &candidate) {
    const Shape shape = complete(candidate);
    if (!is_contained(shapes, shape) && fits(shape))
      shapes.push_back(shape);
  };
  IndexUse free = use;
  for (size_t axis = 0; axis < 3; ++axis)
    free.threadAxes[axis] = use.threadAxes[axis] && known[axis] != 1U;
  const auto [common, small] = commonShapes(free, target.warpSize);

  // A tile may be wider than the block that walks it, but its width decides how warps lie.
  if (use.tile[0] != 0 && use.tile[0] <= most) {
    Shape tiled = common.front();
    for (size_t axis = 0; axis < 3; ++axis)
      tiled[axis] = use.tile[axis] != 0 ? use.tile[axis] : tiled[axis];
    if (!use.threadAxes[1] || use.tile[0] <= target.warpSize)
      consider(tiled);
  }
  if (shapes.empty())
    for_each(common, consider);
  // Who states launch bounds fills a warp.
  for (const Shape &shape : small)
    if (shapes.empty() && (use.maxThreads == 0 || volume(shape) >= target.warpSize))
      consider(shape);
  if (shapes.empty())
    shapes.push_back(complete(common.front()));
  return shapes;
}

} // namespace lanelint
