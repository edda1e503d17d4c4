// Runs the instructions of a basic block for one warp. Which comes next is the evaluator's job.
#pragma once

#include "passes/gpu/evaluator/Arithmetic.h"
#include "passes/gpu/evaluator/PrivateMemory.h"
#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/evaluator/Trace.h"

namespace lanelint {

class Executor {
public:
  Executor(const Program &program, const LaunchPoint &launch, const Target &target, Trace &trace);

  /// What is added to the host's value of a pointer argument to give its address.
  static std::uint64_t baseOf(ParameterId id);

  /// Starts a warp afresh, and returns the lanes that have a thread.
  LaneMask startWarp(const Shape &blockIndex, unsigned warp);

  /// Runs one step for the active lanes. `weight` is what its access counts for.
  void run(const Program::Step &step, LaneMask active, double weight);

  LaneValue &operator[](Slot slot) { return registers_[slot]; }
  const LaneValue &operator[](Slot slot) const { return registers_[slot]; }
  /// The lane that a shuffle gives `lane` the value of, if that is known.
  [[nodiscard]] std::optional<unsigned> sourceOf(const Program::Step &step, unsigned lane) const;
  void forgetPrivateMemory() { private_.forget(); }
  [[nodiscard]] bool overflowed() const { return arithmetic_.overflowed(); }

private:
  void setInput(const llvm::Value &input, LaneValue &value);
  void setConstant(const llvm::Constant &constant, LaneValue &value);
  bool readParameter(ParameterId id, const llvm::Type &type, LaneValue &value);
  void fill(LaneValue &value, std::uint64_t bits) const;
  void fillUnknown(LaneValue &value, Doubt doubt, bool uniform);

  [[nodiscard]] bool testsOptionalPointer(const Program::Step &step, LaneMask active) const;
  void computeAddress(const Program::Step &step, LaneMask active, LaneValue &result);
  void runBuiltin(const Program::Step &step, LaneMask active, LaneValue &result);
  void shuffle(const Program::Step &step, LaneMask active, LaneValue &result);
  void vote(const Program::Step &step, LaneMask active, LaneValue &result);

  void runMemory(const Program::Step &step, const MemoryOperation &operation, LaneMask active,
                 double weight);
  void load(const Program::Step &step, Region region, LaneMask active, LaneValue &result);
  bool loadFromTable(const Program::Step &step, LaneMask active, LaneValue &result);
  void recordRowUse(const WarpRequest &request, LaneMask strayLanes);
  void record(const Program::Step &step, Region region, LaneMask active, double weight);

  const Program &program_;
  const LaunchPoint &launch_;
  const Target &target_;
  Trace &trace_;
  unsigned lanes_;
  LaneArithmetic arithmetic_;
  std::vector<LaneValue> registers_;
  PrivateMemory private_;
  /// By access: its last address in this warp.
  std::vector<std::uint64_t> lastAddress_;

  Shape blockIndex_{};
  unsigned warp_ = 0;
  std::array<LaneBits, 3> threadIndex_{};
  /// Makes each unknown value different from the last.
  std::uint64_t serial_ = 0;
};

} // namespace lanelint
