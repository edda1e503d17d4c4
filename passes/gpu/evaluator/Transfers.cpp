#include "passes/gpu/evaluator/Transfers.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/AddressSpace.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Followed by the operation, the space, the transfer, the bytes and the lanes, each as a number.
constexpr StringRef kMarker = "lanelint.transfer.";
constexpr unsigned kRowBytes = 16;
constexpr unsigned kMatrixRows = 8;

struct Request {
  AccessOp op;
  Space space;
  Transfer transfer;
  unsigned bytes;
  unsigned lanes = kMaxLanes;
};

CallInst *emit(IRBuilder<> &builder, const Request &request, ArrayRef<Value *> addresses,
               Type *result) {
  SmallVector<Type *> types;
  for (const Value *address : addresses)
    types.push_back(address->getType());
  auto *type = FunctionType::get(result, types, /*isVarArg=*/false);
  const std::string name = text("{0}{1}.{2}.{3}.{4}.{5} {6}", kMarker, static_cast<int>(request.op),
                                static_cast<int>(request.space), static_cast<int>(request.transfer),
                                request.bytes, request.lanes, *type);
  CallInst *call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), addresses);
  call->setCannotMerge();
  return call;
}

/// The statements of one piece of inline PTX, whose operands may pass through its own registers.
class Statements {
public:
  explicit Statements(CallBase &call) : call_(call), builder_(&call) {
    for (const StringRef statement : split(assemblyOf(call), ';'))
      if (const StringRef bare = statement.ltrim(" \t\r\n{$(").rtrim(" \t\r\n})$"); !bare.empty())
        list.push_back(bare);
  }

  /// The first word after any predicate, and the operands.
  static std::pair<StringRef, SmallVector<StringRef>> parse(StringRef statement) {
    if (statement.starts_with('@'))
      statement = statement.drop_until(isSpace).ltrim();
    const StringRef name = statement.take_until([](char c) { return isSpace(c) || c == '['; });
    SmallVector<StringRef> operands;
    for (const StringRef operand : split(statement.drop_front(name.size()), ','))
      operands.push_back(operand.trim());
    return {name, operands};
  }

  /// Null for what is neither a number, an input, nor a copy of one in another form.
  Value *valueOf(StringRef operand, unsigned depth = 0) {
    constexpr unsigned kDeepest = 4;
    std::int64_t number = 0;
    if (!operand.getAsInteger(0, number))
      return builder_.getInt32(number);
    const Type *result = call_.getType();
    std::int64_t outputs = result->isVoidTy() ? 0 : 1;
    if (result->isStructTy())
      outputs = result->getStructNumElements();
    if (operand.starts_with('$') && !operand.drop_front().getAsInteger(10, number) &&
        number >= outputs)
      return number - outputs < call_.arg_size() ? call_.getArgOperand(number - outputs) : nullptr;
    for (const StringRef statement : list) {
      const auto [name, operands] = parse(statement);
      if (depth == kDeepest || operands.size() < 2 || operands[0] != operand)
        continue;
      Value *source = valueOf(operands[1], depth + 1);
      if (name.starts_with("cvta.") || name.starts_with("cvt.u") || name.starts_with("mov."))
        return source;
      if (source && (name.starts_with("setp.ne.") || name.starts_with("setp.eq.")) &&
          operands.back() == "0" && source->getType()->isIntegerTy())
        return name.starts_with("setp.ne.") ? builder_.CreateIsNotNull(source)
                                            : builder_.CreateIsNull(source);
    }
    return nullptr;
  }

  /// Of `[base]` or `[base + offset]`.
  Value *addressOf(StringRef operand) {
    const auto [base, offset] = operand.split('[').second.split(']').first.split('+');
    Value *address = valueOf(base.trim());
    Value *added = offset.empty() ? builder_.getInt32(0) : valueOf(offset.trim());
    if (!address || !added || !added->getType()->isIntegerTy() ||
        !address->getType()->isIntOrPtrTy())
      return nullptr;
    if (offset.empty())
      return address;
    return address->getType()->isPointerTy()
               ? builder_.CreatePtrAdd(address, added)
               : builder_.CreateAdd(address, builder_.CreateSExtOrTrunc(added, address->getType()));
  }

  Value *predicateOf(StringRef statement) {
    if (!statement.consume_front("@"))
      return builder_.getTrue();
    const bool negated = statement.consume_front("!");
    Value *holds = valueOf(statement.take_until(isSpace));
    if (!holds || !holds->getType()->isIntegerTy(1))
      return nullptr;
    return negated ? builder_.CreateNot(holds) : holds;
  }

  [[nodiscard]] BasicBlock::iterator end() const { return call_.getIterator(); }

  SmallVector<StringRef> list;

private:
  CallBase &call_;
  IRBuilder<> builder_;
};

struct Copy {
  Value *to = nullptr;
  Value *from = nullptr;
  unsigned bytes = 0;
  bool bypasses = false;
  Value *runs = nullptr;
  /// How much is read; the rest is filled with zeros. Null for all of it.
  Value *readBytes = nullptr;
};

void emitCopy(CallBase &call, const Copy &copy) {
  const Transfer transfer = copy.bypasses ? Transfer::BypassingCopy : Transfer::Copy;
  const auto under = [&](Value *condition, const Request &request, ArrayRef<Value *> addresses) {
    const auto *constant = dyn_cast<ConstantInt>(condition);
    IRBuilder<> builder(constant && constant->isOne()
                            ? &call
                            : SplitBlockAndInsertIfThen(condition, call.getIterator(), false));
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    emit(builder, request, addresses, builder.getVoidTy());
  };
  IRBuilder<> builder(&call);
  Value *reads = copy.runs;
  if (copy.readBytes)
    reads = builder.CreateAnd(reads, builder.CreateIsNotNull(copy.readBytes));
  under(reads, {AccessOp::Load, Space::Global, transfer, copy.bytes}, {copy.from, copy.to});
  under(copy.runs, {AccessOp::Store, Space::Shared, transfer, copy.bytes}, {copy.to, copy.from});
}

std::optional<Copy> readCopy(Statements &code, StringRef statement) {
  const auto [name, operands] = Statements::parse(statement);
  if (!name.starts_with("cp.async.c") || operands.size() < 3)
    return std::nullopt;
  const auto *bytes = dyn_cast_or_null<ConstantInt>(code.valueOf(operands[2]));
  Copy copy{code.addressOf(operands[0]), code.addressOf(operands[1]),
            bytes ? static_cast<unsigned>(bytes->getLimitedValue(kRowBytes)) : 0,
            name.starts_with("cp.async.cg"), code.predicateOf(statement)};
  if (operands.size() > (name.contains("cache_hint") ? 4 : 3)) {
    copy.readBytes = code.valueOf(operands[3]);
    // A predicate in that place says to read nothing.
    if (copy.readBytes && copy.readBytes->getType()->isIntegerTy(1))
      copy.readBytes = BinaryOperator::CreateNot(copy.readBytes, "", code.end());
  }
  return copy.to && copy.from && copy.bytes != 0 && copy.runs ? std::optional(copy) : std::nullopt;
}

void replaceByMatrices(CallBase &call, AccessOp op, Value *address, unsigned matrices) {
  IRBuilder<> builder(&call);
  call.replaceAllUsesWith(
      emit(builder, {op, Space::Shared, Transfer::Matrix, kRowBytes, matrices * kMatrixRows},
           address, call.getType()));
  call.eraseFromParent();
}

/// How many matrices an `ldmatrix` or `stmatrix` of 8 by 8 moves; 0 for any other name.
unsigned matricesOf(StringRef name) {
  if ((!name.starts_with("ldmatrix.") && !name.starts_with("stmatrix.")) || !name.contains("m8n8"))
    return 0;
  if (name.contains(".x4"))
    return 4;
  return name.contains(".x2") ? 2 : 1;
}

void lowerAssembly(CallBase &call) {
  Statements code(call);
  const auto accesses = to_vector(
      make_filter_range(code.list, [](StringRef statement) { return statement.contains('['); }));
  if (accesses.empty()) {
    Value *converted = call.getType()->isIntegerTy() && call.arg_size() == 1 &&
                               any_of(code.list, [](StringRef s) { return s.starts_with("cvta."); })
                           ? code.valueOf("$0")
                           : nullptr;
    if (converted && converted->getType()->isPointerTy()) {
      call.replaceAllUsesWith(IRBuilder<>(&call).CreatePtrToInt(converted, call.getType()));
      call.eraseFromParent();
    }
    return;
  }
  const StringRef name = Statements::parse(accesses.front()).first;
  if (const unsigned matrices = matricesOf(name); matrices != 0 && accesses.size() == 1) {
    if (Value *address = code.addressOf(accesses.front()))
      replaceByMatrices(call, name.starts_with("ld") ? AccessOp::Load : AccessOp::Store, address,
                        matrices);
    return;
  }
  SmallVector<Copy> copies;
  for (const StringRef statement : accesses)
    if (const auto copy = readCopy(code, statement))
      copies.push_back(*copy);
  if (copies.size() != accesses.size() || !call.use_empty())
    return;
  for (const Copy &copy : copies)
    emitCopy(call, copy);
  call.eraseFromParent();
}

/// The four matrices are the quarters of the 16 by 16 tile.
void lowerWmmaLoad(CallBase &call) {
  IRBuilder<> builder(&call);
  // The stride is the caller's, so this is not an index that the library computes.
  builder.SetCurrentDebugLocation({});
  Value *lane = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  Value *element = builder.CreateAdd(
      builder.CreateMul(builder.CreateAnd(lane, 2 * kMatrixRows - 1), call.getArgOperand(1)),
      builder.CreateMul(builder.CreateLShr(lane, 4), builder.getInt32(kMatrixRows)));
  replaceByMatrices(call, AccessOp::Load,
                    builder.CreateGEP(builder.getInt16Ty(), call.getArgOperand(0), element), 4);
}

void lowerIntrinsic(CallBase &call, StringRef name) {
  static const Regex copy(R"(^cp\.async\.c([ag])\.shared\.global\.([0-9]+))");
  static const Regex wmma(R"(^wmma\.m16n16k16\.load\.[ab]\.(row|col)\.stride\.b?f16)");
  if (SmallVector<StringRef> parts; copy.match(name, &parts)) {
    emitCopy(call, {call.getArgOperand(0), call.getArgOperand(1),
                    static_cast<unsigned>(std::stoi(parts[2].str())), parts[1] == "g",
                    ConstantInt::getTrue(call.getContext()),
                    call.arg_size() > 2 ? call.getArgOperand(2) : nullptr});
    call.eraseFromParent();
  } else if (const unsigned matrices = matricesOf(name)) {
    replaceByMatrices(call, name.starts_with("ld") ? AccessOp::Load : AccessOp::Store,
                      call.getArgOperand(0), matrices);
  } else if (wmma.match(name) && originOf(*call.getArgOperand(0)) == Region::Shared) {
    lowerWmmaLoad(call);
  }
}

} // namespace

void lowerTransfers(Function &kernel) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(kernel))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  for (CallBase *call : calls) {
    StringRef name = calleeName(*call);
    if (name.consume_front("llvm.nvvm."))
      lowerIntrinsic(*call, name);
    else if (any_of(ArrayRef<StringRef>{"cp.async.c", "matrix.", "cvta."},
                    [&](StringRef part) { return assemblyOf(*call).contains(part); }))
      lowerAssembly(*call);
  }
}

std::optional<MemoryOperation> transferOperation(const CallBase &call) {
  StringRef name = calleeName(call);
  if (!name.consume_front(kMarker))
    return std::nullopt;
  std::array<unsigned, 5> fields{};
  for (unsigned &field : fields) {
    name.consumeInteger(10, field);
    name = name.drop_front();
  }
  const auto [op, space, transfer, bytes, lanes] = fields;
  return MemoryOperation{.op = static_cast<AccessOp>(op),
                         .address = call.getArgOperand(0),
                         .bytes = bytes,
                         .sharedOffset = static_cast<Space>(space) == Space::Shared,
                         .transfer = static_cast<Transfer>(transfer),
                         .lanes = maskTrailingOnes<LaneMask>(lanes),
                         .partner = call.arg_size() > 1 ? call.getArgOperand(1) : nullptr};
}

} // namespace lanelint
