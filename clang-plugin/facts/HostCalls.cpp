// The host interpreter on calls: launches, allocations, library functions and the user's helpers.
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/HostInterpreter.h"
#include "clang-plugin/facts/Launches.h"

#include "passes/source/Assertions.h"

#include <clang/AST/Attr.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

namespace lanelint {

using namespace clang;
using Op = Term::Op;

namespace {

/// How deep calls are followed to a launch, and beyond the last function that leads to one.
constexpr size_t kDeepestLauncher = 200;
constexpr std::ptrdiff_t kDeepestHelper = 12;
/// A function that launches nothing is entered only if it has fewer nodes.
constexpr unsigned kSmallFunction = 200;
constexpr unsigned kLargestTable = 2000;
/// A shape is three unsigned ints.
constexpr std::uint64_t kSide = 4;

StringRef nameOf(const FunctionDecl *function) {
  return function && function->getIdentifier() ? function->getName() : "";
}

/// "Malloc" for cudaMalloc, hipMalloc and aclrtMalloc; empty for a function of no GPU's runtime.
StringRef runtimeName(const CallExpr &call) {
  StringRef name = nameOf(call.getDirectCallee());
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
  const FunctionDecl *callee = call.getDirectCallee();
  const TemplateArgumentList *arguments =
      callee ? callee->getTemplateSpecializationArgs() : nullptr;
  if (!arguments || arguments->size() == 0 || call.getNumArgs() == 0 ||
      !llvm::is_contained({"asc_vf_call", "VF_CALL"}, nameOf(callee)) ||
      arguments->get(0).getKind() != TemplateArgument::Declaration)
    return nullptr;
  const auto *function = dyn_cast<FunctionDecl>(arguments->get(0).getAsDecl());
  return function && isKernel(*function) ? function->getCanonicalDecl() : nullptr;
}

ArrayRef<const Expr *> argumentsOf(const CallExpr &call) {
  return {call.getArgs(), call.getNumArgs()};
}

/// Whether a function of the standard library gives a number that could be any.
bool readsInput(const FunctionDecl &callee, const ASTContext &ast) {
  return ast.getSourceManager().isInSystemHeader(callee.getLocation()) && !callee.isConstexpr() &&
         llvm::is_contained({"atoi", "atol", "atoll", "strtol", "strtoul", "strtoll", "strtoull",
                             "stoi", "stol", "stoul", "stoll", "stoull", "size"},
                            nameOf(&callee));
}

bool isVectors(const CXXMethodDecl &method) {
  return ast::isNamed(method.getParent(), {"vector"}) && method.getParent()->isInStdNamespace();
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

bool HostInterpreter::callLibrary(const CallExpr &call, const FunctionDecl &callee,
                                  HostAddress result) {
  if (nameOf(&callee) == kAssertionSwitch || nameOf(&callee) == "__builtin_is_constant_evaluated") {
    state_.memory[result] = {Term::constant(nameOf(&callee) == kAssertionSwitch ? 1 : 0)};
    return true;
  }
  if (isa<CXXMethodDecl>(callee) || call.getNumArgs() == 0 ||
      (callee.getBuiltinID() == 0 &&
       !ast_.getSourceManager().isInSystemHeader(callee.getLocation())))
    return false;
  const StringRef name = nameOf(&callee);
  if (name == "forward" || (name == "move" && call.getNumArgs() == 1)) {
    state_.memory[result] = {Term::unknown("", true), place(*call.getArg(0))};
    return true;
  }
  if (!call.getType()->isArithmeticType() || !call.getArg(0)->getType()->isArithmeticType())
    return false;
  const auto argument = [&](unsigned index) { return value(*call.getArg(index)).number; };
  const auto negated = [](TermRef x) {
    return Term::make(Op::Subtract, {Term::constant(0), std::move(x)});
  };
  const auto is = [&](StringRef stem) { return name == stem || name == (stem + "f").str(); };
  const bool least = name == "min" || is("fmin");
  TermRef number;
  if ((least || name == "max" || is("fmax")) && call.getNumArgs() == 2) {
    const TermRef a = argument(0);
    const TermRef b = argument(1);
    number = Term::make(Op::Select, {Term::make(Op::Less, {a, b}), least ? a : b, least ? b : a});
  } else if (is("ceil")) {
    number = negated(Term::make(Op::Floor, {negated(argument(0))}));
  } else if (is("floor")) {
    number = Term::make(Op::Floor, {argument(0)});
  } else if (is("sqrt") || is("log2")) {
    number = Term::make(is("sqrt") ? Op::SquareRoot : Op::Log2, {argument(0)});
  } else if (name == "__builtin_expect") {
    number = argument(0);
  } else {
    return false;
  }
  // std::min returns a reference.
  const HostAddress holder = call.isGLValue() ? newObject() : result;
  state_.memory[result] = {Term::unknown("", true), holder};
  state_.memory[holder] = {number};
  return true;
}

bool HostInterpreter::callGetter(const CallExpr &call, HostAddress result) {
  const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
  const CXXMethodDecl *method = member ? member->getMethodDecl() : nullptr;
  if (!method || !method->isConst() || isa<CXXConversionDecl>(method) || !isInLibrary(*method) ||
      !call.getType()->isIntegerType() || call.isGLValue())
    return false;
  std::vector<std::int64_t> arguments;
  for (const Expr *argument : call.arguments()) {
    const auto constant = ast::constantOf(argument, ast_);
    if (!constant)
      return false;
    arguments.push_back(*constant);
  }
  const Expr &object = *member->getImplicitObjectArgument();
  const HostAddress self =
      object.getType()->isPointerType() ? pointee(value(object)) : place(object);
  const TermRef first = read(self, ast_.VoidPtrTy, [] { return ""; }).number;
  if (first->bytes && isVectors(*method) && nameOf(method) == "size") {
    state_.memory[result] = {first->bytes};
    return true;
  }
  // A container's size may be any number, but one side of a tensor often has a contract.
  const bool isInput = arguments.empty() && readsInput(*method, ast_);
  const bool isWide = arguments.empty() && nameOf(method) == "numel";
  TermRef &number = gotten_[{first, method, std::move(arguments)}];
  if (!number)
    number = isInput || isWide ? Term::input(spelling(call, ast_), isWide)
                               : Term::unknown(spelling(call, ast_));
  state_.memory[result] = {number};
  return true;
}

bool HostInterpreter::keepsSize(const Stmt &call) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(ast::calleeOf(&call));
  return method && isVectors(*method) &&
         (method->getOverloadedOperator() == OO_Subscript ||
          ast::isNamed(method, {"at", "data", "begin", "end", "front", "back"}));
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

const FunctionDecl *HostInterpreter::worthEntering(const FunctionDecl *callee) const {
  const FunctionDecl *definition = nullptr;
  if (!callee || !callee->hasBody(definition) || !definition->getBody() ||
      definition->isInvalidDecl() || definition->isDependentContext())
    return nullptr;
  if (launchers_.contains(definition->getCanonicalDecl())) {
    // A recursion is followed once.
    const auto isOwn = [&](const CallFrame *frame) { return frame->function == definition; };
    return frames_.size() < kDeepestLauncher && llvm::count_if(frames_, isOwn) < 2 ? definition
                                                                                   : nullptr;
  }
  if (llvm::count_if(frames_, [&](const CallFrame *frame) {
        return !launchers_.contains(frame->function->getCanonicalDecl());
      }) >= kDeepestHelper)
    return nullptr;
  // Of the library's classes only plain ones, such as dim3, are understood.
  const auto *method = dyn_cast<CXXMethodDecl>(definition);
  if (method && ast_.getSourceManager().isInSystemHeader(method->getLocation()) &&
      !(isa<CXXConstructorDecl, CXXConversionDecl>(method) &&
        method->getParent()->isTriviallyCopyable()))
    return nullptr;
  unsigned nodes = 0;
  // Of a table that is written as a switch, a call with a constant runs only one case.
  const auto *body = dyn_cast<CompoundStmt>(definition->getBody());
  const bool isTable = body && !body->body_empty() && isa<SwitchStmt>(body->body_front());
  const unsigned most = isTable ? kLargestTable : kSmallFunction;
  return anyWithin(definition->getBody(), [&](const Stmt &) { return ++nodes > most; })
             ? nullptr
             : definition;
}

void HostInterpreter::enter(const FunctionDecl &callee, ArrayRef<const Expr *> arguments,
                            std::optional<HostAddress> self, HostAddress result) {
  entered_.insert(&callee);
  CallFrame frame{.function = &callee, .self = self, .result = result};
  for (unsigned index = 0; index < callee.getNumParams(); ++index)
    declare(*callee.getParamDecl(index), index < arguments.size() ? arguments[index] : nullptr,
            frame);
  if (frames_.empty() && start_ == Start::Root)
    for (const ParmVarDecl *parameter : callee.parameters())
      if (parameter->getType()->isIntegerType())
        state_.memory[frame.variables[parameter]] = {
            Term::input(parameter->getNameAsString(), sizeOf(parameter->getType()) > 4)};
  frames_.push_back(&frame);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee); constructor && self)
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      const FieldDecl *field = initializer->getMember();
      if (initializer->isDelegatingInitializer())
        initialize(*self, *initializer->getInit());
      else if (field && !field->isBitField() && !field->getType()->isReferenceType())
        initialize(*self + ast_.getFieldOffset(field) / 8, *initializer->getInit());
    }
  execute(callee.getBody());
  frame.returned.join(std::move(state_));
  state_ = std::move(frame.returned);
  frames_.pop_back();
}

void HostInterpreter::passToUnknown(ArrayRef<const Expr *> arguments) {
  for (const Expr *argument : arguments) {
    const Expr *inner = argument->IgnoreParenCasts();
    const auto *address = dyn_cast<UnaryOperator>(inner);
    const Expr *exposed = argument->isLValue() ? argument : nullptr;
    if (address && address->getOpcode() == UO_AddrOf &&
        !argument->getType()->getPointeeType().isNull() &&
        !argument->getType()->getPointeeType().isConstQualified())
      exposed = address->getSubExpr();
    if (exposed && !exposed->getType().isConstQualified() &&
        !exposed->getType()->isFunctionType()) {
      forget(place(*exposed), exposed->getType(), spelling(*exposed, ast_));
    } else if (const QualType pointee = argument->getType()->getPointeeType();
               !pointee.isNull() && pointee->isArithmeticType() && !pointee.isConstQualified() &&
               argument->isPRValue()) {
      // A wrapper passes on the address that it was given.
      if (const auto target = value(*argument).address)
        forget(*target, pointee, "");
    } else {
      discard(*argument);
    }
  }
}

void HostInterpreter::call(const CallExpr &call, HostAddress result) {
  if (isLaunch(call)) {
    launch(call);
    return;
  }
  noteCopy(call);
  const FunctionDecl *callee = call.getDirectCallee();
  if (callee && (allocate(call) || callGetter(call, result) || callLibrary(call, *callee, result)))
    return;
  if (callee && readsInput(*callee, ast_)) {
    state_.memory[result] = {Term::input(spelling(call, ast_))};
    return;
  }
  ArrayRef<const Expr *> arguments = argumentsOf(call);
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const Expr *object = nullptr;
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call))
    object = member->getImplicitObjectArgument();
  else if (method && isa<CXXOperatorCallExpr>(call))
    object = arguments.consume_front();
  std::optional<HostAddress> self;
  if (object)
    self = object->getType()->isPointerType() ? pointee(value(*object)) : place(*object);

  if (self && method && method->isTrivial() && arguments.size() == 1) {
    copy(*self, place(*arguments.front()), arguments.front()->getType(),
         spelling(*arguments.front(), ast_));
  } else if (const FunctionDecl *definition = worthEntering(callee)) {
    enter(*definition, arguments, method && method->getParent()->isLambda() ? std::nullopt : self,
          result);
  } else {
    if (self && method && !method->isConst() && !keepsSize(call) &&
        (!object->getType()->isPointerType() || isVectors(*method)))
      forget(*self,
             object->getType()->isPointerType() ? method->getFunctionObjectParameterType()
                                                : object->getType(),
             spelling(*object, ast_));
    passToUnknown(arguments);
  }
  if (callee && callee->isNoReturn())
    state_.alive = false;
}

void HostInterpreter::construct(const CXXConstructExpr &construction, HostAddress object) {
  const ArrayRef<const Expr *> arguments(construction.getArgs(), construction.getNumArgs());
  const CXXConstructorDecl *constructor = construction.getConstructor();
  if (constructor->isCopyOrMoveConstructor()) {
    initialize(object, *arguments.front());
  } else if (isVectors(*constructor) && !arguments.empty() &&
             constructor->getParamDecl(0)->getType()->isIntegerType()) {
    // A vector's first word stands for its storage, whose size counts in elements.
    if (const TermRef count = value(*arguments.front()).number; count->isConstant())
      state_.memory[object] = {Term::allocation("", count)};
  } else if (const FunctionDecl *definition = worthEntering(constructor)) {
    enter(*definition, arguments, object, newObject());
  } else {
    passToUnknown(arguments);
  }
}

} // namespace lanelint
