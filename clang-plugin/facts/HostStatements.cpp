// The host interpreter on statements: branches, loops and returns.
#include "clang-plugin/facts/HostInterpreter.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace lanelint {

using namespace clang;

bool HostInterpreter::run(const FunctionDecl &function, Start start) {
  state_ = {};
  steps_ = 0;
  remainders_ = std::make_shared<std::vector<Remainder>>();
  copies_ = std::make_shared<std::vector<HostCopy>>();
  start_ = start;
  enter(function, {}, newObject(), newObject());
  return steps_ <= mostSteps_;
}

void HostInterpreter::execute(const Stmt *statement) {
  // A label may be reached by a jump.
  if (isa_and_nonnull<LabelStmt>(statement))
    state_.alive = true;
  if (!statement || !state_.alive || ++steps_ > mostSteps_)
    return;
  CallFrame &frame = *frames_.back();
  // Of what has an error in it, only an unresolved start of threads is still understood.
  if (const auto *open = dyn_cast<CallExpr>(statement);
      open && isa<UnresolvedLookupExpr>(open->getCallee()) && !isa<CUDAKernelCallExpr>(open) &&
      isLaunch(*open)) {
    launch(*open);
  } else if (const auto *expression = dyn_cast<Expr>(statement)) {
    discard(*expression);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration);
          variable && !variable->isInvalidDecl())
        declare(*variable, variable->getInit(), frame);
  } else if (const auto *branch = dyn_cast<IfStmt>(statement); branch && branch->getCond()) {
    execute(branch->getInit());
    execute(branch->getConditionVariableDeclStmt());
    fork(
        *branch->getCond(), [&] { execute(branch->getThen()); },
        [&] { execute(branch->getElse()); });
  } else if (const auto *choice = dyn_cast<SwitchStmt>(statement)) {
    executeSwitch(*choice);
  } else if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement)) {
    executeLoop(*statement);
  } else if (const auto *leave = dyn_cast<ReturnStmt>(statement)) {
    if (const Expr *result = leave->getRetValue(); result && result->isGLValue())
      state_.memory[frame.result] = {Term::unknown("", true), place(*result)};
    else if (result)
      initialize(frame.result, *result);
    frame.returned.join(state_);
    state_.alive = false;
  } else if (isa<BreakStmt, ContinueStmt, GotoStmt>(statement)) {
    if (isa<BreakStmt>(statement) && frame.broken)
      frame.broken->join(state_);
    if (isa<ContinueStmt>(statement) && frame.continued)
      frame.continued->join(state_);
    state_.alive = false;
  } else if (const auto *guarded = dyn_cast<CXXTryStmt>(statement)) {
    // A handler's launches count, with nothing known of what the block has changed.
    for (const unsigned index : llvm::seq(guarded->getNumHandlers())) {
      steps_ += state_.memory.size();
      const HostState before = state_;
      const HostState returned = frame.returned;
      forgetWhatChanges(*guarded->getTryBlock());
      execute(guarded->getHandler(index)->getHandlerBlock());
      state_ = before;
      frame.returned = returned;
    }
    execute(guarded->getTryBlock());
  } else {
    llvm::for_each(partsOf(*statement), [&](const Stmt *child) { execute(child); });
  }
}

void HostInterpreter::fork(const Expr &condition, llvm::function_ref<void()> then,
                           llvm::function_ref<void()> otherwise) {
  const TermRef holds = value(condition).number;
  const auto take = [&](bool way) {
    state_.conditions.push_back(way ? holds : Term::negation(holds));
    learn(condition, way);
    (way ? then : otherwise)();
  };
  if (!holds->isConstant()) {
    steps_ += state_.memory.size();
    HostState other = state_;
    take(true);
    std::swap(state_, other);
    take(false);
    other.join(std::move(state_));
    state_ = std::move(other);
    return;
  }
  if (start_ == Start::EveryBranch) {
    steps_ += state_.memory.size();
    const HostState before = state_;
    take(holds->value == 0);
    state_ = before;
  }
  (holds->value != 0 ? then : otherwise)();
}

/// Under `if (threads == 256)`, the variable is that constant.
void HostInterpreter::learn(const Expr &condition, bool holds) {
  const auto *test = dyn_cast<BinaryOperator>(condition.IgnoreParenImpCasts());
  if (test && test->getOpcode() == (holds ? BO_LAnd : BO_LOr)) {
    learn(*test->getLHS(), holds);
    learn(*test->getRHS(), holds);
  } else if (test && test->getOpcode() == (holds ? BO_EQ : BO_NE) && !test->containsErrors()) {
    bind(*test->getLHS(), constantOrUnknown(*test->getRHS()).number);
  }
}

void HostInterpreter::bind(const Expr &variable, const TermRef &constant) {
  const Expr *named = variable.IgnoreParenImpCasts();
  if (constant->isConstant() && isa<DeclRefExpr, MemberExpr>(named) && named->isLValue())
    state_.memory[place(*named)] = {constant};
}

void HostInterpreter::executeSwitch(const SwitchStmt &choice) {
  execute(choice.getInit());
  execute(choice.getConditionVariableDeclStmt());
  const auto *body = dyn_cast_or_null<CompoundStmt>(choice.getBody());
  if (!body || !choice.getCond())
    return;
  const TermRef selector = value(*choice.getCond()).number;
  const auto labelOf = [&](const SwitchCase *label) {
    const auto *numbered = dyn_cast<CaseStmt>(label);
    return numbered ? constantOrUnknown(*numbered->getLHS()).number : nullptr;
  };
  bool surelyNumbered = false;
  bool hasDefault = false;
  for (const SwitchCase *label = choice.getSwitchCaseList(); label;
       label = label->getNextSwitchCase()) {
    const TermRef number = labelOf(label);
    hasDefault |= !number;
    surelyNumbered |= number && selector->isConstant() && number->value == selector->value;
  }

  const HostState entry = state_;
  HostState broken{.alive = false};
  HostState *const outer = std::exchange(frames_.back()->broken, &broken);
  state_.alive = false;
  for (const Stmt *statement : body->body()) {
    for (; const auto *label = dyn_cast<SwitchCase>(statement); statement = label->getSubStmt()) {
      const TermRef number = labelOf(label);
      const TermRef matches = number ? Term::make(Term::Op::Equal, {selector, number})
                                     : Term::constant(surelyNumbered ? 0 : 1);
      if (matches->isConstant() && matches->value == 0 && start_ != Start::EveryBranch)
        continue;
      steps_ += entry.memory.size();
      HostState fallen = std::exchange(state_, entry);
      if (number) {
        state_.conditions.push_back(matches);
        bind(*choice.getCond(), number);
      }
      state_.join(std::move(fallen));
    }
    execute(statement);
  }
  frames_.back()->broken = outer;
  broken.join(std::move(state_));
  if (!hasDefault && !surelyNumbered)
    broken.join(entry);
  state_ = std::move(broken);
}

void HostInterpreter::executeLoop(const Stmt &loop) {
  HostState broken{.alive = false};
  const llvm::SaveAndRestore breaks(frames_.back()->broken, &broken);
  const llvm::SaveAndRestore<HostState *> continues(frames_.back()->continued, nullptr);
  if (!isLoop(loop)) {
    execute(cast<DoStmt>(loop).getBody());
    state_.join(std::move(broken));
    return;
  }
  if (const auto *counted = dyn_cast<ForStmt>(&loop))
    execute(counted->getInit());
  executeAnyIteration(loop);
}

void HostInterpreter::executeAnyIteration(const Stmt &loop) {
  const auto *counted = dyn_cast<ForStmt>(&loop);
  const auto *ranged = dyn_cast<CXXForRangeStmt>(&loop);
  const Stmt *start = counted ? counted->getInit() : nullptr;
  for (const Stmt *part : loop.children())
    if (part && part != start)
      forgetWhatChanges(*part);
  steps_ += state_.memory.size();
  HostState after = state_;
  const llvm::SaveAndRestore inside(loop_, {&loop, ++objects_});
  if (ranged)
    declare(*ranged->getLoopVariable(), nullptr, *frames_.back());
  // The body is the last child of every loop but `do`.
  const SmallVector<const Stmt *> parts(loop.children());
  execute(isa<DoStmt>(loop) ? parts.front() : parts.back());
  state_ = std::move(after);
}

} // namespace lanelint
