#include "clang-plugin/facts/Uses.h"

#include "clang-plugin/ast/CallGraph.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>

namespace lanelint {

using namespace clang;

namespace {

constexpr char kVariableMark = '&';

/// The functions, and the static variables that can change, that a function and its lambdas name.
void addUses(const FunctionDecl &function, const ast::CallGraph &calls,
             std::set<std::string> &names) {
  for (const ast::Reference &use : calls.referencesIn(function)) {
    if (use.kind == ast::Reference::Kind::Lambda)
      addUses(*cast<FunctionDecl>(use.used), calls, names);
    else if (!use.used)
      names.insert(cast<OverloadExpr>(use.site)->getName().getAsString());
    else if (isa<FunctionDecl>(use.used))
      names.insert(use.used->getNameAsString());
    else if (isStaticState(*use.used))
      names.insert(kVariableMark + use.used->getNameAsString());
  }
}

} // namespace

Uses::Uses(const ast::CallGraph &calls, const ASTContext &ast) {
  const Locator locate(ast.getSourceManager());
  const bool onDevice = isDeviceSide(ast.getLangOpts());
  for (const FunctionDecl *function : calls.functions()) {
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
    addUses(*function, calls, node.uses);
    for (const std::string &used : node.uses)
      nodes_[used].users.insert(name);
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
