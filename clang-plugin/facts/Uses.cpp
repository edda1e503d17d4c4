#include "clang-plugin/facts/Uses.h"

#include "clang-plugin/facts/Ast.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>

namespace lanelint {

using namespace clang;

namespace {

constexpr char kVariableMark = '&';

/// The function, or the static variable that can change, that an expression names; else empty.
std::string nameUsedBy(const Stmt &part) {
  if (const auto *overloads = dyn_cast<OverloadExpr>(&part))
    return overloads->getName().getAsString();
  const NamedDecl *named = nullptr;
  if (const auto *use = dyn_cast<DeclRefExpr>(&part))
    named = use->getDecl();
  else if (const auto *member = dyn_cast<MemberExpr>(&part))
    named = member->getMemberDecl();
  else if (const auto *construction = dyn_cast<CXXConstructExpr>(&part))
    named = construction->getConstructor();
  if (named && isStaticState(*named))
    return kVariableMark + named->getNameAsString();
  return isa_and_nonnull<FunctionDecl>(named) ? named->getNameAsString() : "";
}

} // namespace

Uses::Uses(ASTContext &ast) {
  const Locator locate(ast.getSourceManager());
  const bool onDevice = isDeviceSide(ast.getLangOpts());
  for (const FunctionDecl *function : userFunctions(ast)) {
    // A lambda is part of the function around it.
    if (isLambdaCallOperator(function))
      continue;
    const std::string name = function->getNameAsString();
    const Stmt *body = function->getBody();
    Node &node = nodes_[name];
    const SourceSpan span = locate.span(body->getSourceRange());
    if (node.bodies.empty() || node.bodies.back().begin != span.begin)
      node.bodies.push_back(span);
    node.hasWork |=
        onDevice ? isDeviceOnly(*function) && !isScalarOnly(*function) : anyWithin(body, isLoop);
    anyWithin(body, [&](const Stmt &part) {
      if (const std::string used = nameUsedBy(part); !used.empty() && node.uses.insert(used).second)
        nodes_[used].users.insert(name);
      return false;
    });
  }
}

void Uses::close(std::set<std::string> &names, std::set<std::string> Node::*next,
                 llvm::function_ref<bool(const Node &)> wanted) const {
  for (std::vector<std::string> work(names.begin(), names.end()); !work.empty();) {
    const Node &node = nodes_.at(work.back());
    work.pop_back();
    for (const std::string &name : node.*next)
      if (wanted(nodes_.at(name)) && names.insert(name).second)
        work.push_back(name);
  }
}

std::set<std::string> Uses::apartFrom(ArrayRef<SourceSpan> spans) const {
  std::set<std::string> holders;
  for (const SourceSpan &span : spans) {
    bool held = false;
    for (const auto &[name, node] : nodes_)
      if (llvm::any_of(node.bodies, [&](const SourceSpan &body) { return body.meets(span); })) {
        holders.insert(name);
        held = true;
      }
    if (!held)
      return {};
  }
  const auto any = [](const Node &) { return true; };
  std::set<std::string> used = holders;
  close(used, &Node::uses, any);
  std::set<std::string> kept = holders;
  close(kept, &Node::users, any);
  for (const std::string &name : used)
    if (const Node &node = nodes_.at(name); name.starts_with(kVariableMark))
      kept.insert(node.users.begin(), node.users.end());
  close(kept, &Node::uses, [](const Node &node) { return !node.hasWork; });

  std::set<std::string> apart;
  for (const auto &[name, node] : nodes_)
    if (!holders.empty() && !node.bodies.empty() && !kept.contains(name) && !used.contains(name))
      apart.insert(name);
  return apart;
}

} // namespace lanelint
