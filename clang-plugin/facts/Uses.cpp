#include "clang-plugin/facts/Uses.h"

#include "clang-plugin/ast/CallGraph.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>

namespace lanelint {

using namespace clang;

namespace {

constexpr char kVariableMark = '&';
constexpr auto kAnyStep = [](const auto &, const auto &) { return true; };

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
    node.isDiscardable |= !function->isExternallyVisible() || function->isInlined() ||
                          function->isTemplated() || function->isTemplateInstantiation();
    addUses(*function, calls, node.uses);
    for (const std::string &used : node.uses)
      nodes_[used].users.insert(name);
  }
}

void Uses::close(std::set<std::string> &names, std::set<std::string> Node::*next,
                 llvm::function_ref<bool(const Node &, const Node &)> wanted) const {
  for (std::vector<std::string> work(names.begin(), names.end()); !work.empty();) {
    const Node &node = nodes_.at(work.back());
    work.pop_back();
    for (const std::string &name : node.*next)
      if (wanted(node, nodes_.at(name)) && names.insert(name).second)
        work.push_back(name);
  }
}

std::set<std::string> Uses::apartFrom(ArrayRef<SourceSpan> spans, Callers callers) const {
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
  std::set<std::string> used = holders;
  close(used, &Node::uses, kAnyStep);
  std::set<std::string> kept = holders;
  close(kept, &Node::users, [&](const Node &callee, const Node &) {
    return callers == Callers::All || callee.isDiscardable;
  });
  for (const std::string &name : used)
    if (const Node &node = nodes_.at(name); name.starts_with(kVariableMark))
      kept.insert(node.users.begin(), node.users.end());
  close(kept, &Node::uses, [](const Node &, const Node &helper) { return !helper.hasWork; });

  std::set<std::string> apart;
  for (const auto &[name, node] : nodes_)
    if (!holders.empty() && !node.bodies.empty() && !kept.contains(name) && !used.contains(name))
      apart.insert(name);
  return apart;
}

std::optional<std::pair<std::string, SourceSpan>> Uses::holderOf(const SourceSpan &span) const {
  for (const auto &[name, node] : nodes_)
    for (const SourceSpan &body : node.bodies)
      if (body.begin != span.begin && body.contains(span.begin) && body.contains(span.end))
        return std::pair(name, body);
  return std::nullopt;
}

bool Uses::covers(const Uses &later, const std::string &function) const {
  if (!later.nodes_.contains(function))
    return false;
  std::set<std::string> before{function};
  std::set<std::string> after{function};
  close(before, &Node::uses, kAnyStep);
  later.close(after, &Node::uses, kAnyStep);
  return llvm::all_of(after, [&](const std::string &name) {
    const auto known = nodes_.find(name);
    return before.contains(name) || known == nodes_.end() ||
           (known->second.bodies.empty() && !name.starts_with(kVariableMark));
  });
}

} // namespace lanelint
