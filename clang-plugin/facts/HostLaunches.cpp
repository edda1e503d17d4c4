// The host interpreter on a GPU's runtime: launches, and the allocations and copies that feed them.
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/HostInterpreter.h"
#include "clang-plugin/facts/Launches.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace lanelint {

using namespace clang;
using Op = Term::Op;

namespace {

/// A shape is three unsigned ints.
constexpr std::uint64_t kSide = 4;

/// "Malloc" for cudaMalloc, hipMalloc and aclrtMalloc; empty for a function of no GPU's runtime.
StringRef runtimeName(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
  return name.consume_front("cuda") || name.consume_front("hip") || name.consume_front("aclrt")
             ? name
             : "";
}

/// The function whose threads `asc_vf_call<f>(shape, ...)` starts.
const FunctionDecl *simtCallee(const CallExpr &call) {
  // An argument that did not compile leaves the call unresolved.
  if (const auto *open = dyn_cast<UnresolvedLookupExpr>(call.getCallee()->IgnoreParenImpCasts());
      open && open->getName().getAsString() == "asc_vf_call" && call.getNumArgs() > 0 &&
      open->getNumTemplateArgs() > 0 &&
      open->template_arguments().front().getArgument().getKind() == TemplateArgument::Expression) {
    const auto *named =
        dyn_cast<DeclRefExpr>(open->template_arguments().front().getSourceExpression());
    const auto *function = named ? dyn_cast<FunctionDecl>(named->getDecl()) : nullptr;
    return function && isKernel(*function) && !call.getArg(0)->containsErrors()
               ? function->getCanonicalDecl()
               : nullptr;
  }
  const FunctionDecl *function = call.getNumArgs() > 0 ? namedByVfCall(call) : nullptr;
  return function && isKernel(*function) ? function->getCanonicalDecl() : nullptr;
}

/// Keeps the conditions that say something about the launch's own unknowns.
std::vector<TermRef> relevantConditions(const Launch &launch, ArrayRef<TermRef> conditions) {
  llvm::SmallPtrSet<const Term *, 16> used;
  for (const TermRef &term : llvm::concat<const TermRef>(launch.grid, launch.block,
                                                         llvm::make_second_range(launch.arguments)))
    term->walk([&](const Term &part) {
      if (part.op == Op::Unknown || part.op == Op::Allocation)
        used.insert(&part);
    });
  std::vector<TermRef> kept;
  for (const TermRef &condition : conditions) {
    bool relevant = false;
    condition->walk([&](const Term &part) { relevant |= used.contains(&part); });
    if (relevant)
      kept.push_back(condition);
  }
  return kept;
}

} // namespace

const FunctionDecl *namedByVfCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  const TemplateArgumentList *arguments = ast::isNamed(callee, {"asc_vf_call", "VF_CALL"})
                                              ? callee->getTemplateSpecializationArgs()
                                              : nullptr;
  return arguments && arguments->size() > 0 &&
                 arguments->get(0).getKind() == TemplateArgument::Declaration
             ? dyn_cast<FunctionDecl>(arguments->get(0).getAsDecl())
             : nullptr;
}

bool HostInterpreter::isLaunch(const CallExpr &call) {
  const StringRef name = runtimeName(call);
  return isa<CUDAKernelCallExpr>(call) || simtCallee(call) ||
         (name == "GraphAddKernelNode" && call.getNumArgs() == 5) ||
         (name == "LaunchKernelEx" && call.getNumArgs() >= 2) ||
         (name == "LaunchKernelGGL" && call.getNumArgs() >= 5) ||
         ((name == "LaunchKernel" || name == "LaunchCooperativeKernel") && call.getNumArgs() >= 4);
}

void HostInterpreter::addArgument(Launch &launch, unsigned index, HostAddress address,
                                  QualType type, const std::string &name) {
  forEachScalar(type, ast_, name,
                [&](QualType part, std::uint64_t offset, const std::string &field) {
                  launch.arguments[{index, offset}] =
                      read(address + offset, part, [&] { return field; }).number;
                });
}

std::array<TermRef, 3> HostInterpreter::shapeAt(HostAddress address) {
  std::array<TermRef, 3> shape;
  for (size_t axis = 0; axis < 3; ++axis)
    shape[axis] = read(address + axis * kSide, ast_.UnsignedIntTy, [] { return ""; }).number;
  return shape;
}

void HostInterpreter::launchThreads(const CallExpr &call, const FunctionDecl &kernel) {
  const Expr &shape = *call.getArg(0);
  Launch found{.where = locate_(call.getBeginLoc()),
               .grid = {Term::unknown("block_num"), Term::constant(1), Term::constant(1)},
               .remainders = remainders_};
  if (entry_)
    std::tie(found.entry, found.grid) = std::tie(entry_->where, entry_->grid);
  if (shape.getType()->isIntegerType())
    found.block = {value(shape).number, Term::constant(1), Term::constant(1)};
  else
    found.block = shapeAt(place(shape));
  for (const auto [index, argument] : llvm::enumerate(argumentsOf(call).drop_front()))
    if (!argument->containsErrors())
      addArgument(found, index, place(*argument), argument->getType(), spelling(*argument, ast_));
  found.conditions = relevantConditions(found, state_.conditions);
  onLaunch_(&kernel, std::move(found));
}

void HostInterpreter::launchEntry(const CallExpr &call, const FunctionDecl &entry, Launch launch) {
  // Its dynamic bytes stand where another kernel's block does.
  launch.sharedBytes = launch.block[0];
  for (const auto [index, argument] : llvm::enumerate(argumentsOf(call)))
    addArgument(launch, index, place(*argument), argument->getType(), spelling(*argument, ast_));
  launch.conditions = relevantConditions(launch, state_.conditions);
  onLaunch_(&entry, launch);
  const llvm::SaveAndRestore<const Launch *> inside(entry_, &launch);
  if (const FunctionDecl *definition = worthEntering(&entry))
    enter(*definition, argumentsOf(call), std::nullopt, newObject());
}

void HostInterpreter::launch(const CallExpr &call) {
  if (const FunctionDecl *kernel = simtCallee(call)) {
    launchThreads(call, *kernel);
    return;
  }
  if (runtimeName(call) == "GraphAddKernelNode") {
    launchNode(call);
    return;
  }
  const auto *chevrons = dyn_cast<CUDAKernelCallExpr>(&call);
  const ArrayRef<const Expr *> shapes =
      chevrons ? configurationOf(*chevrons) : argumentsOf(call).drop_front();
  if (chevrons && shapes.size() < 2)
    return;
  const bool configured = runtimeName(call) == "LaunchKernelEx";
  const HostValue kernels = value(chevrons ? *call.getCallee() : *call.getArg(configured ? 1 : 0));
  // A launch configuration starts with the grid and the block.
  const HostAddress grid = configured ? pointee(value(*call.getArg(0))) : place(*shapes[0]);
  const HostAddress block = configured ? grid + 3 * kSide : place(*shapes[1]);
  Launch found{.where = locate_(call.getBeginLoc()),
               .grid = shapeAt(grid),
               .block = shapeAt(block),
               .remainders = remainders_};
  if (const FunctionDecl *entry = call.getDirectCallee();
      chevrons && entry && isHybridEntry(*entry)) {
    launchEntry(call, *entry, std::move(found));
    return;
  }
  const bool listsArguments = runtimeName(call) == "LaunchKernelGGL";
  if (listsArguments)
    found.sharedBytes = value(*call.getArg(3)).number;
  else if (configured)
    found.sharedBytes = read(grid + 6 * kSide, ast_.getSizeType(), [] { return ""; }).number;
  else if (const size_t index = chevrons ? 2 : 3; index < shapes.size())
    found.sharedBytes = value(*shapes[index]).number;
  std::optional<HostAddress> pointers;
  const size_t first = listsArguments ? 5 : 2;
  if (chevrons || configured || listsArguments)
    for (const auto [index, argument] :
         llvm::enumerate(argumentsOf(call).drop_front(chevrons ? 0 : first)))
      addArgument(found, index, place(*argument), argument->getType(), spelling(*argument, ast_));
  else
    pointers = pointee(value(*call.getArg(3)));

  report(kernels, found, pointers);
}

void HostInterpreter::launchNode(const CallExpr &call) {
  const QualType type = call.getArg(4)->getType()->getPointeeType();
  const RecordDecl *record =
      type.isNull() || type->isIncompleteType() ? nullptr : type->getAsRecordDecl();
  if (!record || record->isInvalidDecl())
    return;
  // CUDA and HIP have the same fields in different orders.
  const HostAddress node = pointee(value(*call.getArg(4)));
  llvm::StringMap<HostAddress> fields;
  for (const FieldDecl *field : record->fields())
    fields[field->getName()] = node + ast_.getFieldOffset(field) / 8;
  const auto scalar = [&](StringRef name, QualType kind) {
    return read(fields[name], kind, [] { return ""; });
  };
  report(scalar("func", ast_.VoidPtrTy),
         {.where = locate_(call.getBeginLoc()),
          .grid = shapeAt(fields["gridDim"]),
          .block = shapeAt(fields["blockDim"]),
          .sharedBytes = scalar("sharedMemBytes", ast_.UnsignedIntTy).number,
          .remainders = remainders_},
         pointee(scalar("kernelParams", ast_.VoidPtrTy)));
}

void HostInterpreter::report(const HostValue &kernels, const Launch &launch,
                             std::optional<HostAddress> pointers) {
  if (kernels.functions.empty())
    onLaunch_(nullptr, launch);
  for (const FunctionDecl *kernel : kernels.functions) {
    Launch own = launch;
    for (unsigned index = 0; pointers && index < kernel->getNumParams(); ++index) {
      const ParmVarDecl *parameter = kernel->getParamDecl(index);
      const HostValue pointer =
          read(*pointers + index * sizeOf(ast_.VoidPtrTy), ast_.VoidPtrTy, [] { return ""; });
      addArgument(own, index, pointee(pointer), parameter->getType(), parameter->getNameAsString());
    }
    own.copies = copies_;
    own.loop = loop_.second;
    own.conditions = relevantConditions(own, state_.conditions);
    onLaunch_(kernel, std::move(own));
  }
}

/// Records the size of what cudaMalloc and its kin hand out.
bool HostInterpreter::allocate(const CallExpr &call) {
  const StringRef name = runtimeName(call);
  const bool pitched = name == "MallocPitch" && call.getNumArgs() == 4;
  if (!pitched &&
      (call.getNumArgs() < 2 || !llvm::is_contained({"Malloc", "MallocManaged", "MallocAsync",
                                                     "MallocHost", "HostAlloc", "HostMalloc"},
                                                    name)))
    return false;
  const HostAddress pointer = pointee(value(*call.getArg(0)));
  TermRef bytes = value(*call.getArg(pitched ? 2 : 1)).number;
  if (pitched) {
    constexpr long double kPitchUnit = 512;
    const TermRef units =
        Term::make(Op::Divide, {Term::make(Op::Add, {bytes, Term::constant(kPitchUnit - 1)}),
                                Term::constant(kPitchUnit)});
    const TermRef pitch =
        Term::make(Op::Multiply, {Term::make(Op::Floor, {units}), Term::constant(kPitchUnit)});
    state_.memory[pointee(value(*call.getArg(1)))] = {pitch};
    bytes = Term::make(Op::Multiply, {pitch, value(*call.getArg(3)).number});
  }
  const auto *address = dyn_cast<UnaryOperator>(call.getArg(0)->IgnoreParenCasts());
  state_.memory[pointer] = {
      Term::allocation(address ? spelling(*address->getSubExpr(), ast_) : "", bytes)};
  return true;
}

void HostInterpreter::noteCopy(const CallExpr &call) {
  constexpr std::int64_t kHostToDevice = 1;
  constexpr std::int64_t kDeviceToHost = 2;
  const auto isCopy = [](const Stmt &node) {
    return isa<CallExpr>(node) && runtimeName(cast<CallExpr>(node)) == "Memcpy" &&
           cast<CallExpr>(node).getNumArgs() == 4;
  };
  // The arguments are evaluated once more with the call.
  if (!isCopy(call) || llvm::any_of(call.arguments(), [&](const Expr *each) {
        return each->containsErrors() || each->HasSideEffects(ast_, false);
      }))
    return;
  const auto kind = ast::constantOf(call.getArg(3), ast_);
  if (kind != kHostToDevice && kind != kDeviceToHost)
    return;
  const bool toDevice = kind == kHostToDevice;
  const auto names = ast::allOf<DeclRefExpr>(call.getArg(toDevice ? 1 : 0));
  bool isUsed = !loop_.first || names.size() != 1 ||
                !llvm::is_contained(ast::allOf<CallExpr>(loop_.first), &call);
  if (!isUsed)
    ast::walk(loop_.first, [&](const Stmt &node, ArrayRef<const Stmt *>) {
      const auto *variable = dyn_cast_or_null<VarDecl>(ast::declarationNamedBy(node));
      const auto *declares = dyn_cast<DeclStmt>(&node);
      isUsed |= (variable && variable == names.front()->getDecl()) ||
                (declares && llvm::is_contained(declares->decls(), names.front()->getDecl()));
      return !isCopy(node);
    });
  const VarDecl *array = isUsed ? nullptr : ast::variableOf(names.front());
  copies_->push_back({locate_(call.getBeginLoc()), value(*call.getArg(toDevice ? 0 : 1)).number,
                      value(*call.getArg(2)).number, toDevice, loop_.second,
                      array && array->isLocalVarDeclOrParm()});
}

} // namespace lanelint
