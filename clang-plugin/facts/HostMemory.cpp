// The host interpreter's variables and objects: reading, writing and forgetting their values.
#include "clang-plugin/facts/HostInterpreter.h"

#include <clang/AST/StmtCXX.h>

namespace lanelint {

using namespace clang;

std::uint64_t HostInterpreter::sizeOf(QualType type) const {
  const bool sized = !type.isNull() && !type->isDependentType() && !type->containsErrors() &&
                     !type->isIncompleteType() && type->isObjectType() &&
                     type->isConstantSizeType();
  return sized ? ast_.getTypeSizeInChars(type).getQuantity() : 1;
}

HostValue HostInterpreter::unknown(QualType type, std::string name) {
  return {Term::unknown(std::move(name), type->isPointerType())};
}

HostValue HostInterpreter::read(HostAddress address, QualType type,
                                llvm::function_ref<std::string()> name) {
  if (const auto stored = state_.memory.find(address); stored != state_.memory.end())
    return stored->second;
  auto original = initial_.find(address);
  if (original == initial_.end())
    original = initial_.emplace(address, unknown(type, name())).first;
  return original->second;
}

void HostInterpreter::copy(HostAddress to, HostAddress from, QualType type,
                           const std::string &name) {
  forEachScalar(type, ast_, name,
                [&](QualType part, std::uint64_t offset, const std::string &field) {
                  ++steps_;
                  state_.memory[to + offset] = read(from + offset, part, [&] { return field; });
                });
}

void HostInterpreter::forget(HostAddress address, QualType type, const std::string &name) {
  // Only what has been looked at or stored can be out of date.
  const HostAddress end = address + sizeOf(type);
  const auto untouched = [&](const auto &cells) {
    return cells.lower_bound(address) == cells.lower_bound(end);
  };
  if (untouched(state_.memory) && untouched(initial_))
    return;
  forEachScalar(type, ast_, name,
                [&](QualType part, std::uint64_t offset, const std::string &field) {
                  ++steps_;
                  state_.memory[address + offset] = unknown(part, field);
                });
}

void HostInterpreter::forgetWhatChanges(const Stmt &statement) {
  if (keepsSize(statement)) {
    for (const Expr *argument : llvm::drop_begin(cast<CallExpr>(statement).arguments(),
                                                 isa<CXXOperatorCallExpr>(statement) ? 1 : 0))
      forgetWhatChanges(*argument);
    return;
  }
  // A use of a variable may change it, unless its value is merely read.
  const auto *cast = dyn_cast<ImplicitCastExpr>(&statement);
  const Expr *root = dyn_cast<Expr>(&statement);
  const bool reads =
      cast && (cast->getCastKind() == CK_LValueToRValue ||
               (cast->getCastKind() == CK_NoOp && cast->getType().isConstQualified()));
  const Expr *target = reads ? cast->getSubExpr()->IgnoreParens() : root;
  for (root = target; isa_and_nonnull<MemberExpr>(root);)
    root = llvm::cast<MemberExpr>(root)->getBase()->IgnoreParenImpCasts();
  if (isa_and_nonnull<DeclRefExpr, CXXThisExpr>(root) && target->isLValue()) {
    if (!reads && !target->getType().isConstQualified() && !target->getType()->isFunctionType())
      forget(place(*target), target->getType(), spelling(*target, ast_));
    return;
  }
  for (const Stmt *child : partsOf(statement))
    if (child)
      forgetWhatChanges(*child);
}

HostAddress HostInterpreter::pointee(const HostValue &pointer) {
  if (pointer.address)
    return *pointer.address;
  const auto [entry, added] = pointees_.try_emplace(pointer.number);
  if (added)
    entry->second = newObject();
  return entry->second;
}

HostAddress HostInterpreter::addressOf(const ValueDecl &variable) {
  // A lambda finds what it captured in a frame further out.
  for (const CallFrame *frame : llvm::reverse(frames_))
    if (const auto found = frame->variables.find(&variable); found != frame->variables.end())
      return found->second;
  const auto [entry, added] = globals_.try_emplace(&variable);
  if (!added)
    return entry->second;
  const HostAddress address = entry->second = newObject();
  const auto *global = dyn_cast<VarDecl>(&variable);
  const Expr *initializer =
      global && !isa<ParmVarDecl>(global) ? global->getAnyInitializer() : nullptr;
  if (initializer && global->getType().isConstant(ast_)) {
    initialize(address, *initializer);
    const auto cells = llvm::make_range(state_.memory.lower_bound(address),
                                        state_.memory.lower_bound({address.object + 1, 0}));
    initial_.insert(cells.begin(), cells.end());
  }
  return address;
}

void HostInterpreter::declare(const VarDecl &variable, const Expr *initializer, CallFrame &frame) {
  const bool isReference = initializer && variable.getType()->isReferenceType();
  const HostAddress address = isReference ? place(*initializer) : newObject();
  // A static variable may have been changed by an earlier call.
  if (initializer && !isReference &&
      (variable.hasLocalStorage() || variable.getType().isConstant(ast_)))
    initialize(address, *initializer);
  frame.variables[&variable] = address;
}

} // namespace lanelint
