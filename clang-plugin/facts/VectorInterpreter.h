// Runs the scalar and vector code of one block of an Ascend kernel, with numbers where the host
// interpreter has formulas. A pointer is a number too, and a loop runs as often as it would. What
// the buffers hold is never known; the stand-in headers tell which of their bytes are touched.
#pragma once

#include "clang-plugin/facts/HostInterpreter.h"
#include "clang-plugin/facts/VectorTrace.h"

namespace lanelint {

class VectorInterpreter : private HostInterpreter {
public:
  /// Whatever is left out is not known.
  struct Block {
    std::map<ParameterId, long double> numbers;
    std::optional<std::uint64_t> index;
    std::optional<std::uint64_t> count;
    std::optional<std::uint64_t> dynamicBytes;
  };

  explicit VectorInterpreter(clang::ASTContext &ast);

  /// Each pointer that `function` is given points to the start of an object of its own.
  VectorTrace trace(const clang::FunctionDecl &function, const Block &block);

  /// The object of a pointer parameter, which is the same in every trace.
  unsigned objectOf(ParameterId pointer);
  /// Of an array in the unified buffer; empty for any other object.
  [[nodiscard]] llvm::StringRef nameOf(unsigned object) const;
  /// Over all traces.
  [[nodiscard]] std::uint64_t steps() const { return allSteps_; }
  [[nodiscard]] const std::set<const clang::FunctionDecl *> &entered() const { return entered_; }

private:
  /// A VF function and the numbers that it is given.
  using VfKey = std::pair<const clang::FunctionDecl *, std::vector<long double>>;
  struct VfRun {
    std::vector<VectorEvent> events;
    std::uint64_t iterations = 0;
  };

  HostValue read(HostAddress address, QualType type,
                 llvm::function_ref<std::string()> name) override;
  void write(HostAddress address, HostValue value) override;
  HostValue pointerTo(HostAddress address) override;
  HostAddress pointee(const HostValue &pointer) override;
  HostAddress addressOf(const clang::ValueDecl &variable) override;
  void declare(const clang::VarDecl &variable, const Expr *initializer, CallFrame &frame) override;
  HostValue fit(HostValue result, QualType type) override;
  void call(const clang::CallExpr &call, HostAddress result) override;
  [[nodiscard]] const clang::FunctionDecl *
  worthEntering(const clang::FunctionDecl *callee) const override;
  void passToUnknown(llvm::ArrayRef<const Expr *> arguments) override;
  void executeLoop(const clang::Stmt &loop) override;

  unsigned newBuffer(std::string name = "");
  [[nodiscard]] std::optional<HostAddress> bufferAt(const TermRef &pointer) const;
  void add(VectorEvent::Kind kind, HostAddress start, std::uint64_t bytes = 0,
           unsigned elementBytes = 1);
  void note(const clang::CallExpr &call);
  void callVectors(const clang::CallExpr &call, const clang::FunctionDecl &callee);
  void callThreads(const clang::CallExpr &call, const clang::FunctionDecl &callee);
  void countCall(const clang::CallExpr &call, const clang::FunctionDecl &callee,
                 std::uint64_t threads, std::uint64_t iterations);
  void followRegisters(llvm::ArrayRef<std::pair<HostAddress, QualType>> operands);

  const Block *block_ = nullptr;
  VectorTrace trace_;
  UserCall site_;
  /// The objects in the unified buffer or in global memory, with their names.
  std::map<unsigned, std::string> buffers_;
  std::map<ParameterId, unsigned> parameters_;
  /// The object that tensors are taken from, and how many were in this block.
  unsigned heap_ = 0;
  std::uint64_t reserved_ = 0;
  /// The arrays that this block has declared.
  std::set<const clang::ValueDecl *> declared_;
  /// In the VF function that is running: the last load or store of each call, in the trace.
  std::map<const clang::CallExpr *, size_t> lastAccess_;
  std::map<VfKey, VfRun> vfRuns_;
  std::uint64_t iterations_ = 0;
  std::uint64_t allSteps_ = 0;
};

} // namespace lanelint
