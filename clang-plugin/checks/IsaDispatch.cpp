#include "clang-plugin/checks/IsaDispatch.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Matchers.h"
#include "core/RuleIds.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using namespace clang;

namespace {

/// Whether some word of the name starts with one of `stems`, in snake or camel case.
bool mentionsAny(const NamedDecl &declaration, ArrayRef<StringRef> stems) {
  const std::string name =
      llvm::convertToSnakeFromCamelCase(declaration.getQualifiedNameAsString());
  SmallVector<StringRef> words;
  llvm::SplitString(name, words, "_:");
  return llvm::any_of(words, [&](StringRef word) {
    return llvm::any_of(stems, [&](StringRef stem) { return word.starts_with(stem); });
  });
}

/// As `num_cpus` and `n_features` do.
bool countsThings(const NamedDecl &declaration) {
  const std::string name = StringRef(declaration.getNameAsString()).lower();
  return name.starts_with("n_") || name.starts_with("num") || name.ends_with("count");
}

constexpr StringRef kInstructionSets[] = {"avx", "sse",  "ssse", "neon",    "sve",
                                          "bmi", "vnni", "amx",  "haswell", "skylake"};
constexpr StringRef kAboutTheCpu[] = {"cpu",    "getauxval", "xgetbv",  "hwcap",
                                      "sysctl", "feature",   "support", "capab",
                                      "simd",   "dispatch",  "isa",     "arch"};

class Search {
public:
  Search(ASTContext &ast, const ast::CallGraph &calls)
      : ast_(ast), sources_(ast.getSourceManager()), locate_(sources_), calls_(calls),
        functions_(calls_.functions()) {
    llvm::erase_if(functions_, std::mem_fn(&FunctionDecl::isDependentContext));
  }

  std::vector<Finding> run() {
    std::vector<Finding> findings;
    for (const FunctionDecl *function : functions_)
      for (const Call &call : calls_.referencesIn(*function)) {
        if (call.kind != Call::Kind::Call || ast::calleeOf(call.site) != call.used)
          continue;
        const std::vector<std::string> lacking =
            lackingFeatures(*cast<FunctionDecl>(call.used)->getMostRecentDecl(), *function);
        std::set<const FunctionDecl *> seen;
        if (const FunctionDecl *entry = lacking.empty() ? nullptr : uncheckedEntry(call, seen))
          findings.push_back(describe(call, *entry, lacking));
      }
    return findings;
  }

private:
  using Call = ast::Reference;

  /// Of those that the callee's attribute names, by name where it names any.
  [[nodiscard]] std::vector<std::string> lackingFeatures(const FunctionDecl &callee,
                                                         const FunctionDecl &caller) const {
    const auto *attribute = callee.getAttr<TargetAttr>();
    if (!attribute || callee.isMultiVersion() || caller.isMultiVersion() || isInLibrary(callee))
      return {};
    llvm::StringMap<bool> wanted;
    llvm::StringMap<bool> present;
    ast_.getFunctionFeatureMap(wanted, &callee);
    ast_.getFunctionFeatureMap(present, &caller);
    const auto isLacking = [&](StringRef feature) {
      return wanted.lookup(feature) && !present.lookup(feature);
    };
    if (llvm::none_of(wanted.keys(), isLacking))
      return {};
    std::vector<std::string> named;
    for (StringRef feature : llvm::split(attribute->getFeaturesStr(), ','))
      if (feature = feature.trim().ltrim('+'); isLacking(feature))
        named.push_back(feature.str());
    return named.empty() ? std::vector{attribute->getFeaturesStr().str()} : named;
  }

  /// Whether a function or a variable tells something of the processor.
  bool tellsCpu(const ValueDecl &declaration) {
    const auto *function = dyn_cast<FunctionDecl>(&declaration);
    // What does the work is no test of whether it can be done.
    if (function && function->hasAttr<TargetAttr>())
      return false;
    if (!function && countsThings(declaration))
      return false;
    const auto [known, isNew] = tells_.try_emplace(declaration.getCanonicalDecl(), false);
    if (!isNew)
      return known->second;
    const auto *variable = dyn_cast<VarDecl>(&declaration);
    const bool isNumber = (function ? function->getReturnType() : declaration.getType())
                              ->isIntegralOrEnumerationType();
    bool tells = (isNumber && mentionsAny(declaration, kInstructionSets)) ||
                 ((isNumber || !variable || variable->hasGlobalStorage()) &&
                  mentionsAny(declaration, kAboutTheCpu));
    if (!tells && function)
      tells = !isInLibrary(*function) && checks(function->getBody());
    else if (!tells)
      tells = (variable && checks(variable->getAnyInitializer())) || isSetAfterCheck(declaration);
    return tells_[declaration.getCanonicalDecl()] = tells;
  }

  bool isSetAfterCheck(const ValueDecl &variable) {
    using namespace ast::shapes;
    const StatementMatcher sets = binaryOperator(
        isAssignmentOperator(), hasLHS(bared(anyOf(declRefExpr(to(equalsNode(&variable))),
                                                   memberExpr(member(equalsNode(&variable)))))));
    const auto initializes = [&](const CXXCtorInitializer *each) {
      return each->getMember() == &variable && checks(each->getInit());
    };
    const auto *field = dyn_cast<FieldDecl>(&variable);
    if (field && checks(field->getInClassInitializer()))
      return true;
    return !variable.getDeclContext()->isFunctionOrMethod() &&
           llvm::any_of(functions_, [&](const FunctionDecl *function) {
             if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function);
                 constructor && llvm::any_of(constructor->inits(), initializes))
               return true;
             return !ast::Match::all(sets, function->getBody(), ast_).empty() &&
                    checks(function->getBody());
           });
  }

  /// Only what starts before `limit` counts, if that is valid.
  bool checks(const Stmt *code, SourceLocation limit = {}) {
    return anyWithin(code, [&](const Stmt &part) {
      const ValueDecl *named = ast::declarationNamedBy(part);
      const auto *assembly = dyn_cast<GCCAsmStmt>(&part);
      if ((!named && !assembly) ||
          (limit.isValid() && (part.getBeginLoc().isInvalid() ||
                               !sources_.isBeforeInTranslationUnit(part.getBeginLoc(), limit))))
        return false;
      return named
                 ? tellsCpu(*named)
                 : llvm::any_of(ArrayRef<StringRef>{"cpuid", "xgetbv", "mrs"}, [&](StringRef word) {
                     return StringRef(assembly->getAsmString()).contains(word);
                   });
    });
  }

  /// A function from which the call is reached with no check; null if there is none.
  const FunctionDecl *uncheckedEntry(const Call &call, std::set<const FunctionDecl *> &seen) {
    const FunctionDecl &caller = *call.user;
    const auto *method = dyn_cast<CXXMethodDecl>(&caller);
    if (!seen.insert(&caller).second || mentionsAny(caller, kInstructionSets) ||
        (method && (method->isVirtual() || method->getParent()->isLambda())) ||
        checks(caller.getBody(), call.site->getBeginLoc()))
      return nullptr;
    const std::vector<Call> callers = calls_.callsOf(caller);
    // One that is used and never called has had its address taken.
    if (callers.empty())
      return caller.isExternallyVisible() && !caller.isUsed(false) ? &caller : nullptr;
    for (const Call &outer : callers)
      if (const FunctionDecl *entry = uncheckedEntry(outer, seen))
        return entry;
    return nullptr;
  }

  [[nodiscard]] Finding describe(const Call &call, const FunctionDecl &entry,
                                 ArrayRef<std::string> features) const {
    const FunctionDecl &callee = *ast::calleeOf(call.site);
    const bool isTestable = ast_.getTargetInfo().supportsCpuSupports() &&
                            ast_.getTargetInfo().validateCpuSupports(features.front());
    return {.rule = kSimdIsaDispatch,
            .level = Level::Note,
            .where = locate_(call.site->getBeginLoc()),
            .function = displayName(*call.user),
            .message = text("'{0}' needs {1}, and is called with no CPU check in sight",
                            displayName(callee), listed(features)),
            .evidence = {text("its 'target' attribute at {0} goes beyond what '{1}' is built for",
                              locate_(callee.getLocation()).brief(), displayName(*call.user)),
                         text("nothing from the start of '{0}' on asks the processor, and one that "
                              "lacks those instructions stops here",
                              displayName(entry))},
            .advice = {text("call it only if {0}, and keep a plain version for the others",
                            isTestable ? text("__builtin_cpu_supports(\"{0}\")", features.front())
                                       : "the processor has them")}};
  }

  ASTContext &ast_;
  const SourceManager &sources_;
  Locator locate_;
  const ast::CallGraph &calls_;
  std::vector<const FunctionDecl *> functions_;
  std::map<const Decl *, bool> tells_;
};

} // namespace

std::vector<Finding> findUncheckedDispatch(ASTContext &ast, const ast::CallGraph &calls) {
  return Search(ast, calls).run();
}

} // namespace lanelint
