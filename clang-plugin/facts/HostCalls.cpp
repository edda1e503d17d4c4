// The host interpreter on calls of library functions and the user's helpers.
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/HostInterpreter.h"
#include "clang-plugin/facts/Launches.h"

#include "passes/source/Assertions.h"

#include <clang/AST/Attr.h>
#include <llvm/ADT/StringSwitch.h>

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

StringRef nameOf(const FunctionDecl *function) {
  return function && function->getIdentifier() ? function->getName() : "";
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

} // namespace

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
