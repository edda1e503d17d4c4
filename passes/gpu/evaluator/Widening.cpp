#include "passes/gpu/evaluator/Widening.h"

#include "core/Target.h"
#include "passes/gpu/evaluator/AddressSpace.h"
#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include <map>
#include <utility>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kWordBytes = 4;
constexpr size_t kMostPassedStores = 16;

/// An address as a sum of scaled values and a constant.
struct LinearAddress {
  std::map<Value *, std::uint64_t> terms;
  std::uint64_t constant = 0;

  /// Looks through extensions: an index that wraps is not one that anybody widens.
  void add(Value *value, std::uint64_t scale, const DataLayout &layout, unsigned depth = 0) {
    constexpr unsigned kDeepest = 64;
    const auto recurse = [&](Value *part, std::uint64_t factor) {
      add(part, scale * factor, layout, depth + 1);
    };
    Value *a = nullptr;
    Value *b = nullptr;
    const APInt *number = nullptr;
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    auto *element = dyn_cast<GEPOperator>(value);
    if (match(value, m_APInt(number)) && number->getBitWidth() <= 64) {
      constant += scale * number->getSExtValue();
      return;
    }
    if (depth == kDeepest || ++visits_ > kDeepest * 4) {
      terms[value] += scale;
      return;
    }
    if (element && layout.getIndexTypeSizeInBits(element->getType()) == 64 &&
        element->collectOffset(layout, 64, indices, offset)) {
      constant += scale * offset.getZExtValue();
      recurse(element->getPointerOperand(), 1);
      for (const auto &[index, size] : indices)
        recurse(index, size.getZExtValue());
    } else if (match(value, m_AddLike(m_Value(a), m_Value(b))) ||
               match(value, m_Sub(m_Value(a), m_Value(b)))) {
      recurse(a, 1);
      recurse(b, match(value, m_Sub(m_Value(), m_Value())) ? ~std::uint64_t{0} : 1);
    } else if (match(value, m_c_Mul(m_Value(a), m_APInt(number))) && number->getBitWidth() <= 64) {
      recurse(a, number->getSExtValue());
    } else if (match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(64)) {
      recurse(a, std::uint64_t{1} << number->getZExtValue());
    } else if (isa<ZExtInst, SExtInst, AddrSpaceCastOperator>(value)) {
      recurse(cast<User>(value)->getOperand(0), 1);
    } else {
      terms[value] += scale;
    }
  }

private:
  unsigned visits_ = 0;
};

struct Member {
  const Instruction *instruction;
  std::int64_t offset;
  unsigned bytes;
  Align align;
  bool joined = false;
};

/// Accesses at constant distances from each other, with nothing between them that interferes.
struct Chain {
  AccessOp op;
  Region region;
  const Value *object;
  std::map<Value *, std::uint64_t> terms;
  SmallVector<Member> members;
  /// For loads: the stores that a further member would have to move across.
  std::vector<Chain> passedStores;
};

class Widener {
public:
  Widener(ScalarEvolution &evolution, const AddressSpace &memory, const Target &target,
          bool unalignedGlobal)
      : evolution_(evolution), memory_(memory), maxBytes_(target.maxAccessBytes),
        maxGlobalBytes_(target.maxGlobalAccessBytes), unalignedGlobal_(unalignedGlobal) {}

  void visit(BasicBlock &block) {
    for (const Instruction &instruction : block) {
      const auto operation = memoryOperation(instruction);
      if (operation && operation->plain)
        visitAccess(instruction, *operation);
      else if (operation || fences(instruction))
        closeIf([](const Chain &) { return true; });
      else if (branchesInside(instruction))
        closeIf(onlyAssemblerJoins);
    }
    closeIf([](const Chain &) { return true; });
  }

  WideAccesses take() { return std::move(found_); }

private:
  static bool fences(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return instruction.mayWriteToMemory() &&
           (!call || (!call->onlyAccessesInaccessibleMemory() &&
                      classifyCall(*call).kind != Builtin::Kind::Pure));
  }

  /// The assembler keeps loads and stores in their order, where the compiler can tell them apart.
  static bool onlyAssemblerJoins(const Chain &chain) {
    const Member &first = chain.members.front();
    return chain.region == Region::Shared && first.align.value() <= first.bytes;
  }

  /// Exact division and square roots branch to a slow path, which ends the assembler's block.
  static bool branchesInside(const Instruction &instruction) {
    return (instruction.getOpcode() == Instruction::FDiv ||
            match(&instruction, m_Intrinsic<Intrinsic::sqrt>())) &&
           !instruction.hasAllowReciprocal();
  }

  static bool inOneObject(const Chain &a, const Chain &b) {
    const auto restricted = [](const Value *object) {
      const auto *parameter = dyn_cast<Argument>(object);
      return parameter && parameter->hasNoAliasAttr();
    };
    const bool distinct = (isIdentifiedObject(a.object) && isIdentifiedObject(b.object)) ||
                          restricted(a.object) || restricted(b.object);
    return a.region == b.region && (a.object == b.object || !distinct);
  }

  /// Whether the one access of `access` may touch bytes of a member of `chain`.
  static bool mayOverlap(const Chain &chain, const Chain &access) {
    const Member &next = access.members.front();
    return inOneObject(chain, access) && any_of(chain.members, [&](const Member &member) {
             if (chain.terms == access.terms)
               return member.offset < next.offset + next.bytes &&
                      next.offset < member.offset + member.bytes;
             // A type tag holds the struct, the field's type and the field's offset.
             const MDNode *a = member.instruction->getMetadata(LLVMContext::MD_tbaa);
             const MDNode *b = next.instruction->getMetadata(LLVMContext::MD_tbaa);
             return !a || !b || a->getOperand(0) != b->getOperand(0) ||
                    a->getOperand(2) == b->getOperand(2);
           });
  }

  /// Loads are joined at the first of them, and stores at the last.
  static bool ends(const Chain &chain, const Chain &access) {
    if (chain.op != access.op && chain.region == access.region && onlyAssemblerJoins(chain))
      return true;
    const bool continues = chain.op == access.op && chain.terms == access.terms;
    if (chain.op == AccessOp::Store)
      return !continues && mayOverlap(chain, access);
    return chain.passedStores.size() > kMostPassedStores ||
           (continues && any_of(chain.passedStores,
                                [&](const Chain &store) { return mayOverlap(store, access); }));
  }

  void visitAccess(const Instruction &instruction, const MemoryOperation &operation) {
    const Region region = originOf(*operation.address);
    if (region != Region::Global && region != Region::Shared)
      return;
    LinearAddress address;
    address.add(const_cast<Value *>(operation.address), 1, instruction.getDataLayout());
    std::erase_if(address.terms, [](const auto &term) { return term.second == 0; });
    const Member member{&instruction, static_cast<std::int64_t>(address.constant), operation.bytes,
                        operation.align};
    Chain access{operation.op,
                 region,
                 getUnderlyingObject(operation.address, 0),
                 std::move(address.terms),
                 {member}};
    closeIf([&](const Chain &chain) { return ends(chain, access); });
    for (Chain &chain : open_)
      if (access.op == AccessOp::Store && chain.op == AccessOp::Load && inOneObject(chain, access))
        chain.passedStores.push_back(access);
    const auto chain = find_if(
        open_, [&](const Chain &c) { return c.op == access.op && c.terms == access.terms; });
    if (chain != open_.end())
      chain->members.push_back(member);
    else
      open_.push_back(std::move(access));
  }

  template <typename Holds> void closeIf(Holds holds) {
    std::erase_if(open_, [&](Chain &chain) {
      if (!holds(chain))
        return false;
      if (unalignedGlobal_ && chain.region == Region::Global)
        joinRuns(chain);
      for (unsigned bytes = chain.region == Region::Global ? maxGlobalBytes_ : maxBytes_;
           bytes > 1 && chain.members.size() > 1; bytes /= 2)
        join(chain, bytes);
      return true;
    });
  }

  /// An offset within the chain at which the address is a multiple of `bytes`.
  std::optional<std::int64_t> alignedOffset(const Chain &chain, unsigned bytes) {
    for (const Member &member : chain.members)
      if (member.align.value() >= bytes)
        return member.offset;
    // The assembler joins whole words only.
    const bool proven =
        chain.region == Region::Shared && chain.members.front().bytes >= kWordBytes &&
        all_of(chain.terms, [&](const auto &term) {
          return countr_zero(term.second) + trailingZeros(term.first) >= Log2_32(bytes);
        });
    return proven ? std::optional<std::int64_t>(0) : std::nullopt;
  }

  unsigned trailingZeros(Value *value) {
    if (const auto *variable = dyn_cast<GlobalVariable>(value))
      return countr_zero(memory_.sharedOffsetOf(*variable) | maxBytes_);
    if (!evolution_.isSCEVable(value->getType()))
      return 0;
    const SCEV *expression = evolution_.getSCEV(value);
    const unsigned zeros = evolution_.getMinTrailingZeros(expression);
    // In a loop of unknown length that it has unrolled, nvcc points at the middle of each group.
    const auto *counter = dyn_cast<SCEVAddRecExpr>(expression);
    const bool centred = counter &&
                         getBooleanLoopAttribute(counter->getLoop(), "llvm.loop.unroll.disable") &&
                         evolution_.getSmallConstantTripCount(counter->getLoop()) == 0;
    return centred && zeros > 0 ? zeros - 1 : zeros;
  }

  /// Adjacent accesses become one of whole words, or of two bytes, wherever they start.
  void joinRuns(Chain &chain) {
    stable_sort(chain.members,
                [](const Member &a, const Member &b) { return a.offset < b.offset; });
    for (MutableArrayRef<Member> rest = chain.members; !rest.empty();) {
      size_t taken = 1;
      std::int64_t bytes = rest.front().bytes;
      std::int64_t reach = bytes;
      for (size_t next = 1; next < rest.size() && rest[next].offset <= rest.front().offset + reach;
           ++next) {
        reach = std::max(reach, rest[next].offset + rest[next].bytes - rest.front().offset);
        if (std::cmp_less_equal(reach, maxBytes_) && (reach == 2 || reach % kWordBytes == 0)) {
          taken = next + 1;
          bytes = reach;
        }
      }
      if (taken > 1) {
        for (Member &member : rest.take_front(taken)) {
          member.joined = true;
          found_[member.instruction] = {};
        }
        found_[rest.front().instruction] = {0, static_cast<unsigned>(bytes)};
      }
      rest = rest.drop_front(taken);
    }
  }

  void join(Chain &chain, unsigned bytes) {
    const auto origin = alignedOffset(chain, bytes);
    if (!origin)
      return;
    MapVector<std::int64_t, SmallVector<Member *, 4>> windows;
    for (Member &member : chain.members) {
      const std::int64_t start = member.offset - ((member.offset - *origin) & (bytes - 1));
      if (!member.joined && member.offset + member.bytes <= start + bytes)
        windows[start].push_back(&member);
    }
    for (const auto &[start, members] : windows) {
      std::uint64_t used = 0;
      for (const Member *member : members)
        used |= maskTrailingOnes<std::uint64_t>(member->bytes) << (member->offset - start);
      // A load may fetch a little that nobody wants; a store may not write it.
      const unsigned spare = bytes <= kWordBytes ? bytes / 2 : bytes / 4;
      const unsigned needed = chain.op == AccessOp::Load ? bytes - spare : bytes;
      if (members.size() < 2 || std::cmp_less(popcount(used), needed))
        continue;
      for (Member *member : members) {
        member->joined = true;
        found_[member->instruction] = {};
      }
      found_[members.front()->instruction] = {start - members.front()->offset, bytes};
    }
  }

  ScalarEvolution &evolution_;
  const AddressSpace &memory_;
  unsigned maxBytes_;
  unsigned maxGlobalBytes_;
  bool unalignedGlobal_;
  std::vector<Chain> open_;
  WideAccesses found_;
};

} // namespace

WideAccesses findWideAccesses(Function &function, ScalarEvolution &evolution,
                              const AddressSpace &memory, const Target &target,
                              bool unalignedGlobal) {
  Widener widener(evolution, memory, target, unalignedGlobal);
  for (BasicBlock &block : function)
    widener.visit(block);
  return widener.take();
}

} // namespace lanelint
