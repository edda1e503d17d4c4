#include "clang-plugin/facts/VectorInterpreter.h"

#include "clang-plugin/ast/Syntax.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>

namespace lanelint {

using namespace clang;
using Kind = VectorEvent::Kind;

namespace {

constexpr std::uint64_t kBlockSteps = 1000000;
constexpr size_t kDeepestCall = 32;
/// As a number, a pointer is its object's number times this, plus its offset.
constexpr long double kObjectSpan = 0x1p36L;
/// Between the starts of two tensors.
constexpr std::uint64_t kTensorSpan = 1 << 20;
/// What a loop counts for if its trips are not known.
constexpr std::uint64_t kManyIterations = 1000;

const std::set<const FunctionDecl *> kNoLaunchers;

std::optional<HostAddress> decode(const TermRef &pointer) {
  if (!pointer->isConstant() || pointer->value < kObjectSpan || pointer->value >= 0x1p63L)
    return std::nullopt;
  return HostAddress{static_cast<unsigned>(pointer->value / kObjectSpan),
                     static_cast<std::uint64_t>(std::fmod(pointer->value, kObjectSpan))};
}

bool isOwn(const NamedDecl *named, StringRef name) {
  return ast::isNamed(named, {name}) &&
         ast::isNamed(dyn_cast<NamespaceDecl>(named->getDeclContext()), {"__lanelint"});
}

bool hasType(QualType type, StringRef name) { return isOwn(type->getAsRecordDecl(), name); }

/// The function that `asc_vf_call<f>(...)` runs, or a `__simd_vf__` one that is called by name.
const FunctionDecl *vfCallee(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  return callee && isVectorFunction(*callee) && !isa<CXXMethodDecl>(callee) ? callee
                                                                            : namedByVfCall(call);
}

std::string noName() { return ""; }

} // namespace

VectorInterpreter::VectorInterpreter(ASTContext &ast)
    : HostInterpreter(ast, kNoLaunchers, [](const FunctionDecl *, const Launch &) {}),
      heap_(newBuffer()) {
  mostSteps_ = kBlockSteps;
}

VectorTrace VectorInterpreter::trace(const FunctionDecl &function, const Block &block) {
  block_ = &block;
  reserved_ = 0;
  declared_.clear();
  lastAccess_.clear();
  trace_.ranOutOfSteps = !run(function, Start::Alone);
  trace_.isExact &= !trace_.ranOutOfSteps;
  allSteps_ += steps_;
  return std::exchange(trace_, {});
}

unsigned VectorInterpreter::newBuffer(std::string name) {
  return buffers_.emplace(newObject().object, std::move(name)).first->first;
}

unsigned VectorInterpreter::objectOf(ParameterId pointer) {
  unsigned &object = parameters_[pointer];
  if (object == 0)
    object = newBuffer();
  return object;
}

StringRef VectorInterpreter::nameOf(unsigned object) const { return buffers_.at(object); }

std::optional<HostAddress> VectorInterpreter::bufferAt(const TermRef &pointer) const {
  const auto address = decode(pointer);
  return address && buffers_.contains(address->object) ? address : std::nullopt;
}

void VectorInterpreter::add(Kind kind, HostAddress start, std::uint64_t bytes,
                            unsigned elementBytes) {
  const VectorEvent event{kind, start, bytes, elementBytes, site_, !state_.conditions.empty()};
  if (kind == Kind::Load || kind == Kind::Store) {
    const auto [last, isFirst] = lastAccess_.try_emplace(site_.call, trace_.events.size());
    if (VectorEvent *before = isFirst ? nullptr : &trace_.events[last->second];
        before && before->end() == start && before->lastBytes == kVectorBytes &&
        before->isConditional == event.isConditional) {
      before->bytes += bytes;
      before->lastBytes = bytes;
      return;
    }
    last->second = trace_.events.size();
  }
  trace_.events.push_back(event);
}

HostValue VectorInterpreter::read(HostAddress address, QualType type,
                                  llvm::function_ref<std::string()> name) {
  if (!buffers_.contains(address.object))
    return HostInterpreter::read(address, type, name);
  add(Kind::Unknown, address);
  return unknown(type, "");
}

void VectorInterpreter::write(HostAddress address, HostValue value) {
  if (buffers_.contains(address.object))
    add(Kind::Unknown, address);
  else
    HostInterpreter::write(address, std::move(value));
}

HostValue VectorInterpreter::pointerTo(HostAddress address) {
  return {Term::constant(address.object * kObjectSpan + address.offset)};
}

HostAddress VectorInterpreter::pointee(const HostValue &pointer) {
  const auto address = decode(pointer.number);
  return address ? *address : HostInterpreter::pointee(pointer);
}

HostAddress VectorInterpreter::addressOf(const ValueDecl &variable) {
  if (const bool isIndex = ast::isNamed(&variable, {"block_idx"});
      (isIndex || ast::isNamed(&variable, {"block_num"})) &&
      ast_.getSourceManager().isInSystemHeader(variable.getLocation())) {
    const HostAddress address = HostInterpreter::addressOf(variable);
    if (const auto known = isIndex ? block_->index : block_->count)
      state_.memory[address] = {Term::constant(*known)};
    return address;
  }
  if (!variable.hasAttr<CUDASharedAttr>())
    return HostInterpreter::addressOf(variable);
  HostAddress &address = globals_[&variable];
  const bool isUsers = !ast_.getSourceManager().isInSystemHeader(variable.getLocation());
  if (address.object == 0)
    address = {newBuffer(isUsers ? variable.getNameAsString() : "")};
  const auto bytes =
      variable.getType()->isIncompleteType() ? block_->dynamicBytes : sizeOf(variable.getType());
  if (isUsers && bytes && declared_.insert(&variable).second)
    add(Kind::Buffer, address, *bytes);
  return address;
}

void VectorInterpreter::declare(const VarDecl &variable, const Expr *initializer,
                                CallFrame &frame) {
  if (variable.hasAttr<CUDASharedAttr>())
    return;
  HostInterpreter::declare(variable, initializer, frame);
  const auto *parameter = dyn_cast<ParmVarDecl>(&variable);
  if (!parameter || !frames_.empty())
    return;
  forEachScalar(
      variable.getType(), ast_, "", [&](QualType part, std::uint64_t offset, const std::string &) {
        const ParameterId id{parameter->getFunctionScopeIndex(), offset};
        const HostAddress cell = frame.variables[&variable] + offset;
        if (part->isPointerType())
          state_.memory[cell] = pointerTo({objectOf(id)});
        else if (const auto known = block_->numbers.find(id); known != block_->numbers.end())
          state_.memory[cell] = {Term::constant(known->second)};
      });
}

HostValue VectorInterpreter::fit(HostValue result, QualType type) {
  constexpr unsigned kWidest = 32;
  if (!result.number->isConstant() || !type->isIntegerType() || type->isBooleanType() ||
      ast_.getIntWidth(type) > kWidest)
    return result;
  const long double range = std::ldexp(1.0L, static_cast<int>(ast_.getIntWidth(type)));
  const long double least = type->isSignedIntegerOrEnumerationType() ? -range / 2 : 0;
  const long double wraps = std::floor((result.number->value - least) / range);
  return wraps == 0 ? result : HostValue{Term::constant(result.number->value - wraps * range)};
}

const FunctionDecl *VectorInterpreter::worthEntering(const FunctionDecl *callee) const {
  const FunctionDecl *definition = nullptr;
  return callee && callee->hasBody(definition) && definition->getBody() &&
                 !definition->isInvalidDecl() && !definition->isDependentContext() &&
                 frames_.size() < kDeepestCall
             ? definition
             : nullptr;
}

/// Takes in a call of the stand-ins' `note`.
void VectorInterpreter::note(const CallExpr &call) {
  const auto number = [&](unsigned index) { return value(*call.getArg(index)).number; };
  const auto kind = static_cast<Kind>(number(0)->value);
  const auto start = bufferAt(number(1));
  const TermRef size = number(2);
  const bool isSized = size->isConstant() && size->value >= 0 && size->value < kObjectSpan;
  const std::uint64_t bytes = isSized ? static_cast<std::uint64_t>(size->value) : 0;
  const auto elementBytes = static_cast<unsigned>(number(3)->value);
  if (kind >= Kind::Address) {
    const HostAddress at = start.value_or(HostAddress{heap_});
    if ((kind == Kind::Address ? at.offset : bytes) % kBufferAlignment != 0)
      add(kind, at, bytes, elementBytes);
  } else if (kind == Kind::Reduction || kind == Kind::Buffer) {
    if (start && bytes > 0)
      add(kind, *start, bytes, elementBytes);
  } else if (!start) {
    trace_.isExact = false;
  } else if (!isSized || kind == Kind::Unknown) {
    add(Kind::Unknown, *start);
  } else if (bytes > 0) {
    add(kind, *start, bytes, elementBytes);
  }
}

void VectorInterpreter::countCall(const CallExpr &call, const FunctionDecl &callee,
                                  std::uint64_t threads, std::uint64_t iterations) {
  VfCalls &calls = trace_.vfCalls[&call];
  calls = {frames_.back()->function, &callee, calls.count + 1, std::max(calls.threads, threads),
           std::max(calls.iterations, iterations)};
}

/// A kernel calls the same function with the same numbers for most of its tiles, so each is run
/// only once.
void VectorInterpreter::callVectors(const CallExpr &call, const FunctionDecl &callee) {
  const ArrayRef<const Expr *> arguments = argumentsOf(call);
  VfKey key{&callee, {}};
  bool isRepeatable = state_.conditions.empty() && trace_.isExact;
  for (const Expr *argument : arguments) {
    const bool isPlain = argument->isPRValue() && argument->getType()->isScalarType() &&
                         !argument->HasSideEffects(ast_, /*IncludePossibleEffects=*/false);
    const TermRef number = isPlain ? value(*argument).number : Term::unknown("");
    isRepeatable &= number->isConstant() || (isPlain && argument->getType()->isFloatingType());
    key.second.push_back(number->value);
  }
  if (const auto known = vfRuns_.find(key); isRepeatable && known != vfRuns_.end()) {
    llvm::append_range(trace_.events, known->second.events);
    steps_ += known->second.events.size();
    countCall(call, callee, 0, known->second.iterations);
    return;
  }
  const size_t first = trace_.events.size();
  const std::uint64_t before = iterations_;
  lastAccess_.clear();
  enter(callee, arguments, std::nullopt, newObject());
  lastAccess_.clear();
  countCall(call, callee, 0, iterations_ - before);
  if (isRepeatable && trace_.isExact && steps_ <= mostSteps_)
    vfRuns_[key] = {ArrayRef(trace_.events).drop_front(first), iterations_ - before};
}

void VectorInterpreter::callThreads(const CallExpr &call, const FunctionDecl &callee) {
  const Expr &shape = *call.getArg(0);
  const std::array<TermRef, 3> sides =
      shape.getType()->isIntegerType()
          ? std::array{value(shape).number, Term::constant(1), Term::constant(1)}
          : shapeAt(place(shape));
  long double threads = 1;
  for (const TermRef &side : sides)
    threads *=
        side->isConstant() ? std::clamp<long double>(side->value, 1, UINT16_MAX) : UINT16_MAX;
  passToUnknown(argumentsOf(call).drop_front());
  countCall(call, callee, static_cast<std::uint64_t>(threads),
            !callee.getBody() || anyWithin(callee.getBody(), isLoop) ? kManyIterations : 0);
}

void VectorInterpreter::call(const CallExpr &call, HostAddress result) {
  const FunctionDecl *holder = frames_.back()->function;
  const llvm::SaveAndRestore inside(site_, isInLibrary(*holder) ? site_ : UserCall{&call, holder});
  const FunctionDecl *vf = vfCallee(call);
  if (isOwn(call.getDirectCallee(), "note"))
    note(call);
  else if (isOwn(call.getDirectCallee(), "reserve"))
    state_.memory[result] = pointerTo({heap_, ++reserved_ * kTensorSpan});
  else if (vf && isKernel(*vf) && call.getNumArgs() > 0)
    callThreads(call, *vf);
  else if (const FunctionDecl *definition = worthEntering(vf))
    callVectors(call, *definition);
  else
    HostInterpreter::call(call, result);
}

/// An operation's result stands for the last bytes that any operand was loaded from, as far as its
/// mask lets them through.
void VectorInterpreter::followRegisters(ArrayRef<std::pair<HostAddress, QualType>> operands) {
  const auto [result, resultType] = operands.front();
  const std::uint64_t bytesField = sizeOf(ast_.VoidPtrTy);
  const auto numberAt = [&](HostAddress cell) {
    const TermRef number = read(cell, ast_.UnsignedIntTy, noName).number;
    return number->isConstant() ? number->value : 0;
  };
  std::pair<long double, long double> latest;
  long double active = kVectorBytes;
  for (const auto &[operand, type] : operands.drop_front()) {
    if (hasType(type, "Mask"))
      active = std::min(active, numberAt(operand));
    else if (ASTContext::hasSameUnqualifiedType(type, resultType))
      latest = std::max(latest, {numberAt(operand), numberAt(operand + bytesField)});
  }
  state_.memory[result] = {Term::constant(latest.first)};
  state_.memory[result + bytesField] = {Term::constant(std::min(active, latest.second))};
}

void VectorInterpreter::passToUnknown(ArrayRef<const Expr *> arguments) {
  SmallVector<std::pair<HostAddress, QualType>> operands;
  for (const Expr *argument : arguments)
    operands.emplace_back(place(*argument), argument->getType());
  const bool writesRegister = !operands.empty() && hasType(operands.front().second, "Register");
  if (writesRegister)
    followRegisters(operands);
  for (const auto [argument, operand] :
       llvm::drop_begin(llvm::zip(arguments, operands), writesRegister ? 1 : 0)) {
    const auto &[at, type] = operand;
    if (buffers_.contains(at.object))
      add(Kind::Unknown, at);
    else if (!hasType(type, "Register"))
      forEachScalar(type, ast_, "", [&](QualType part, std::uint64_t offset, const std::string &) {
        if (!part->isPointerType())
          return;
        const TermRef pointer = read(at + offset, part, noName).number;
        if (const auto buffer = bufferAt(pointer))
          add(Kind::Unknown, *buffer);
        else if (const auto variable = decode(pointer))
          forget(*variable, part->getPointeeType(), "");
        else
          trace_.isExact &= pointer->isConstant();
      });
    if (argument->isLValue() && !type.isConstQualified())
      forget(at, type, "");
  }
}

void VectorInterpreter::executeLoop(const Stmt &loop) {
  const auto *counted = dyn_cast<ForStmt>(&loop);
  const auto *plain = dyn_cast<WhileStmt>(&loop);
  const Expr *condition = counted ? counted->getCond() : nullptr;
  if (plain)
    condition = plain->getCond();
  const auto giveUp = [&] {
    trace_.isExact = false;
    iterations_ += kManyIterations;
  };
  // A loop without a test of its own waits for data.
  if (!condition || condition->containsErrors() || ast::constantOf(condition, ast_)) {
    if (isLoop(loop))
      giveUp();
    HostInterpreter::executeLoop(loop);
    return;
  }
  HostState broken{.alive = false};
  HostState continued{.alive = false};
  const llvm::SaveAndRestore breaks(frames_.back()->broken, &broken);
  const llvm::SaveAndRestore continues(frames_.back()->continued, &continued);
  execute(counted ? counted->getInit() : nullptr);
  const size_t conditions = state_.conditions.size();
  for (; state_.alive && steps_ <= mostSteps_; ++iterations_) {
    const HostAddress firstTemporary = newObject();
    const TermRef holds = value(*condition).number;
    if (!holds->isConstant() || state_.conditions.size() > conditions) {
      giveUp();
      executeAnyIteration(loop);
      break;
    }
    if (holds->value == 0)
      break;
    execute(counted ? counted->getBody() : plain->getBody());
    state_.join(std::exchange(continued, {.alive = false}));
    execute(counted ? counted->getInc() : nullptr);
    state_.memory.erase(state_.memory.lower_bound(firstTemporary), state_.memory.end());
  }
  state_.join(std::move(broken));
}

} // namespace lanelint
