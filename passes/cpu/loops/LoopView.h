// One innermost loop as the vectorizer meets it, with its analyses and the source's names.
#pragma once

#include "core/Settings.h"
#include "passes/source/SourceMap.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include <utility>

namespace lanelint {

struct LoopAccess {
  llvm::Instruction *instruction = nullptr;
  llvm::Value *pointer = nullptr;
  /// What the pointer is an offset from.
  const llvm::Value *object = nullptr;
  bool writes = false;
  std::uint64_t bytes = 0;
  /// How far the address moves in an iteration; null if it moves unevenly.
  const llvm::SCEV *step = nullptr;
  /// The same in bytes, where that is a constant.
  std::optional<std::int64_t> stride;
  const AccessSite *site = nullptr;
  Location where;

  [[nodiscard]] bool isFixed() const { return stride == 0; }
  [[nodiscard]] bool walks() const { return step && !isFixed(); }
  [[nodiscard]] bool isContiguous() const {
    return stride && std::cmp_equal(std::abs(*stride), bytes);
  }
  /// "'a[i]'", or "an element of 'a'".
  [[nodiscard]] std::string name() const;
  /// "'a'", or "the pointer".
  [[nodiscard]] std::string arrayName() const;
};

/// What holds for all loops of a file.
struct LoopContext {
  const SourceMap &source;
  const Settings &settings;
  llvm::FunctionAnalysisManager &analyses;
  /// The advice must suit GCC.
  bool gcc = false;
  /// Whether remedies are tried out on slices.
  bool experiments = true;
};

class LoopView {
public:
  /// A slice passes the view of the loop that it was cut from, which still has its outer loops.
  LoopView(llvm::Loop &viewed, const LoopContext &common, const LoopView *cutFrom = nullptr);

  template <typename Analysis> [[nodiscard]] Analysis::Result &get() const {
    return context.analyses.getResult<Analysis>(*loop.getHeader()->getParent());
  }

  [[nodiscard]] auto instructions() const { return llvm::ArrayRef(instructions_); }
  [[nodiscard]] const LoopView &original() const { return original_ ? *original_ : *this; }
  [[nodiscard]] const LoopAccess *accessOf(const llvm::Value *instruction) const;
  /// Also for a load that was moved out of the loop.
  [[nodiscard]] LoopAccess describe(llvm::Instruction &access) const;

  /// How much a value grows in an iteration of `around`; null if it does not grow evenly.
  [[nodiscard]] const llvm::SCEV *stepOf(llvm::Value &value, const llvm::Loop &around) const;

  /// Whether `value` is computed, within one iteration, from something that `holds`.
  [[nodiscard]] bool dependsOn(const llvm::Value *value,
                               llvm::function_ref<bool(const llvm::Value *)> holds) const;

  llvm::Loop &loop;
  const LoopContext &context;
  llvm::ScalarEvolution &evolution;
  std::vector<LoopAccess> accesses;

private:
  const LoopView *original_;
  std::vector<llvm::Instruction *> instructions_;
};

} // namespace lanelint
