// Runs host code symbolically, to see with what its kernels are launched. Both sides of a branch
// are followed and joined; a loop is run once, with all that it changes unknown. What is virtual
// here, VectorInterpreter does in another way.
#pragma once

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/facts/HostState.h"

#include <clang/AST/ExprCXX.h>

#include <set>

namespace lanelint {

/// The `f` of `asc_vf_call<f>(...)`; null for any other call.
const clang::FunctionDecl *namedByVfCall(const clang::CallExpr &call);

class HostInterpreter {
public:
  /// `kernel` is null if it is not known which one is launched.
  using OnLaunch = std::function<void(const clang::FunctionDecl *kernel, Launch launch)>;

  enum class Start : std::uint8_t {
    /// Nobody in the file calls the function, so its arguments may be anything.
    Root,
    /// It is run without the callers that limit its arguments.
    Alone,
    /// The same, and the branches that cannot be taken are run too.
    EveryBranch,
  };

  HostInterpreter(clang::ASTContext &ast, const std::set<const clang::FunctionDecl *> &launchers,
                  OnLaunch onLaunch)
      : ast_(ast), locate_(ast.getSourceManager()), launchers_(launchers),
        onLaunch_(std::move(onLaunch)) {}
  virtual ~HostInterpreter() = default;

  /// Runs a function with unknown arguments. Returns false if the steps ran out.
  bool run(const clang::FunctionDecl &function, Start start);

  /// Has a lambda's body run wherever the lambda is made.
  void runWhereMade(const clang::FunctionDecl &lambda) { eager_.insert(&lambda); }

  [[nodiscard]] bool hasEntered(const clang::FunctionDecl &function) const {
    return entered_.contains(&function);
  }

  /// Whether a call is `<<<...>>>`, one of the runtime's launch functions, a graph's kernel node,
  /// or Ascend's start of threads.
  static bool isLaunch(const clang::CallExpr &call);

protected:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  struct CallFrame {
    const clang::FunctionDecl *function = nullptr;
    std::map<const clang::ValueDecl *, HostAddress> variables;
    std::optional<HostAddress> self;
    HostAddress result;
    HostState returned{.alive = false};
    /// The paths that left the innermost switch or loop by `break`.
    HostState *broken = nullptr;
    /// The same for `continue`, where a loop is run more than once.
    HostState *continued = nullptr;
  };

  // Memory: HostMemory.cpp
  HostAddress newObject() { return {++objects_, 0}; }
  static HostValue unknown(QualType type, std::string name);
  virtual HostValue read(HostAddress address, QualType type,
                         llvm::function_ref<std::string()> name);
  virtual void write(HostAddress address, HostValue value) {
    state_.memory[address] = std::move(value);
  }
  void copy(HostAddress to, HostAddress from, QualType type, const std::string &name);
  void forget(HostAddress address, QualType type, const std::string &name);
  void forgetWhatChanges(const clang::Stmt &statement);
  virtual HostValue pointerTo(HostAddress address) { return {Term::unknown("", true), address}; }
  virtual HostAddress pointee(const HostValue &pointer);
  virtual HostAddress addressOf(const clang::ValueDecl &variable);
  virtual void declare(const clang::VarDecl &variable, const Expr *initializer, CallFrame &frame);
  [[nodiscard]] std::uint64_t sizeOf(QualType type) const;

  // Expressions: HostExpressions.cpp
  HostValue value(const Expr &expression);
  HostAddress place(const Expr &expression);
  void initialize(HostAddress address, const Expr &expression);
  void initializeList(HostAddress address, const clang::InitListExpr &list);
  void discard(const Expr &expression);
  /// A result as its type holds it.
  virtual HostValue fit(HostValue result, QualType /*type*/) { return result; }
  HostValue castValue(const clang::CastExpr &cast);
  HostValue unaryValue(const clang::UnaryOperator &unary);
  HostValue binaryValue(const clang::BinaryOperator &binary);
  HostValue arithmetic(clang::BinaryOperatorKind op, const HostValue &a, const HostValue &b,
                       const clang::BinaryOperator &binary);
  void noteRemainder(clang::BinaryOperatorKind op, const TermRef &a, const TermRef &b,
                     const TermRef &result);
  HostValue constantOrUnknown(const Expr &expression);

  // Calls: HostCalls.cpp
  static llvm::ArrayRef<const Expr *> argumentsOf(const clang::CallExpr &call) {
    return {call.getArgs(), call.getNumArgs()};
  }
  virtual void call(const clang::CallExpr &call, HostAddress result);
  void construct(const clang::CXXConstructExpr &construction, HostAddress object);
  bool callLibrary(const clang::CallExpr &call, const clang::FunctionDecl &callee,
                   HostAddress result);
  /// Takes a library's `a.size(0)` to give the same number for as long as `a` stays.
  bool callGetter(const clang::CallExpr &call, HostAddress result);
  /// The call is one of a `std::vector` that keeps its size.
  static bool keepsSize(const clang::Stmt &call);
  [[nodiscard]] virtual const clang::FunctionDecl *
  worthEntering(const clang::FunctionDecl *callee) const;
  void enter(const clang::FunctionDecl &callee, llvm::ArrayRef<const Expr *> arguments,
             std::optional<HostAddress> self, HostAddress result);
  virtual void passToUnknown(llvm::ArrayRef<const Expr *> arguments);

  // A GPU's runtime: HostLaunches.cpp
  bool allocate(const clang::CallExpr &call);
  void noteCopy(const clang::CallExpr &call);
  void launch(const clang::CallExpr &call);
  void launchEntry(const clang::CallExpr &call, const clang::FunctionDecl &entry, Launch launch);
  void launchNode(const clang::CallExpr &call);
  /// `pointers` is an array of the addresses of the arguments, unless `launch` has those already.
  void report(const HostValue &kernels, const Launch &launch, std::optional<HostAddress> pointers);
  void launchThreads(const clang::CallExpr &call, const clang::FunctionDecl &kernel);
  std::array<TermRef, 3> shapeAt(HostAddress address);
  void addArgument(Launch &launch, unsigned index, HostAddress address, QualType type,
                   const std::string &name);

  // Statements: HostStatements.cpp
  void execute(const clang::Stmt *statement);
  void fork(const Expr &condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise);
  void learn(const Expr &condition, bool holds);
  void bind(const Expr &variable, const TermRef &constant);
  void executeSwitch(const clang::SwitchStmt &choice);
  virtual void executeLoop(const clang::Stmt &loop);
  /// Runs the body once, for any iteration.
  void executeAnyIteration(const clang::Stmt &loop);

  clang::ASTContext &ast_;
  Locator locate_;
  const std::set<const clang::FunctionDecl *> &launchers_;
  OnLaunch onLaunch_;

  HostState state_;
  std::vector<CallFrame *> frames_;
  /// What memory held before anything was stored there. All paths share it.
  std::map<HostAddress, HostValue> initial_;
  std::map<TermRef, HostAddress> pointees_;
  /// By the first word of the object, the function and its arguments.
  std::map<std::tuple<TermRef, const clang::Decl *, std::vector<std::int64_t>>, TermRef> gotten_;
  std::map<const clang::ValueDecl *, HostAddress> globals_;
  std::shared_ptr<std::vector<Remainder>> remainders_;
  std::shared_ptr<std::vector<HostCopy>> copies_;
  /// The innermost loop that is being run, with its HostCopy::loop.
  std::pair<const clang::Stmt *, unsigned> loop_;
  /// Inside the entry of a hybrid kernel: its launch.
  const Launch *entry_ = nullptr;
  unsigned objects_ = 0;
  /// The nodes visited and the memory cells copied from one root function, and their limit.
  std::uint64_t steps_ = 0;
  std::uint64_t mostSteps_ = 2000000;
  Start start_ = Start::Root;
  std::set<const clang::FunctionDecl *> entered_;
  std::set<const clang::FunctionDecl *> eager_;
};

} // namespace lanelint
