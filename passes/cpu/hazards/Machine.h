// The interpreter. It runs a slice for concrete sizes, and records which bytes of which arrays it
// touches. No data is computed, and a branch on data goes one way.
#pragma once

#include "passes/cpu/hazards/Arithmetic.h"
#include "passes/cpu/hazards/Origins.h"

namespace lanelint::intrinsics {

/// A block of memory. It keeps its number from run to run.
struct Object {
  /// The parameter, variable or allocation, or the load that yields its address.
  const llvm::Value *source = nullptr;
  /// The object and the offset that its address was loaded from.
  std::optional<std::pair<unsigned, std::int64_t>> holder;
  llvm::StringRef allocator;
  /// What its declaration or allocator promises; 0 where that is up to the caller.
  std::uint64_t alignment = 0;
  /// The function looks at the low bits of its address.
  bool tested = false;
  /// It was there before the function ran, or came from a callee that is not in sight.
  bool foreign = true;
};

/// An integer that the function is given: a parameter, a field, the result of a call, or the
/// distance between two pointers.
struct Input {
  const llvm::Value *source = nullptr;
  /// For a distance: the objects at its two ends, and the size of an element.
  std::optional<std::pair<unsigned, unsigned>> range;
  std::uint64_t unit = 1;
  /// A number that it is tested for, and which may open the way to more code.
  std::optional<std::uint64_t> pin;
};

struct Valuation {
  /// The input that is given `size`. The rest are given `others`.
  std::optional<unsigned> varied;
  std::uint64_t size = 0;
  std::uint64_t others = 1;
  /// Places each object as badly as its alignment allows, and a tested one at this offset.
  std::uint64_t skew = 0;
  /// Inputs that have a pin are given that in place of `others`.
  bool pinned = false;
  /// The loops around this one, and those nested deeper, make one trip if they follow `varied`.
  /// So do those around it with a constant bound.
  const llvm::Loop *focus = nullptr;
};

struct Touch {
  const Step *step = nullptr;
  unsigned object = 0;
  bool writes = false;
  /// Offsets in the object.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::uint64_t address = 0;
  InputSet inputs = 0;

  [[nodiscard]] bool isVector() const { return step->memory && step->memory->isVector; }
  [[nodiscard]] bool within(const llvm::Loop &loop) const { return loop.contains(step->loop); }
};

struct Run {
  enum class End : std::uint8_t { Returned, Refused, OutOfSteps };
  struct Use {
    Datum size;
    /// Code or a mask that could not be followed may have touched any part of it.
    bool escaped = false;
  };
  struct Trips {
    std::uint64_t count = 0;
    /// What its exits depend on.
    InputSet inputs = 0;
    /// An exit depends on data.
    bool searches = false;
  };

  Valuation valuation;
  End end = End::Returned;
  std::vector<Touch> touches;
  llvm::DenseMap<unsigned, Use> objects;
  llvm::DenseMap<const llvm::Loop *, Trips> loops;
  /// The inputs behind branches whose way had to be guessed.
  InputSet doubts = 0;
  /// A branch on data was guessed, other than the exit of a loop.
  bool guessed = false;
  /// An access went to an address that is not known.
  bool strayed = false;
  /// The integers and pointers that it hands back, by result or through memory.
  llvm::SmallVector<std::uint64_t, 2> results;
};

class Machine {
public:
  /// `effort` multiplies the limits on steps.
  Machine(const Slice &slice, unsigned effort) : slice_(slice), effort_(effort) {}

  Run run(const Valuation &valuation);

  [[nodiscard]] const Slice &slice() const { return slice_; }
  [[nodiscard]] llvm::ArrayRef<Object> objects() const { return objects_; }
  [[nodiscard]] llvm::ArrayRef<Input> inputs() const { return inputs_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// Whether the runs so far have used up what one function may cost.
  [[nodiscard]] bool spent() const;

private:
  /// A value, or an object and an offset in it.
  using Key = std::pair<const llvm::Value *, std::pair<unsigned, std::int64_t>>;
  struct Cell {
    Datum value;
    std::uint64_t bytes = 0;
  };
  /// A small struct that was copied from `from`, or cleared if that is 0.
  struct Copy {
    std::uint64_t to = 0;
    std::uint64_t from = 0;
    std::uint64_t bytes = 0;
  };

  void start();
  const Block *leave(const Block &block);
  unsigned guess(const Block &block);
  [[nodiscard]] bool isCutShort(const llvm::Loop &loop, const Datum &test) const;
  void notePin(const Step &step);
  void enter(const Block &from, const Block &to);
  void execute(const Step &step);
  void linkRange(const Step &step);

  // In Memory.cpp.
  unsigned objectFor(const Key &key, const Object &fresh);
  [[nodiscard]] std::uint64_t baseOf(unsigned object) const;
  [[nodiscard]] std::optional<unsigned> objectAt(const Datum &address) const;
  Datum addressOf(unsigned object);
  Datum inputFor(const Key &key, const llvm::Value &source);
  [[nodiscard]] Datum valueOf(unsigned input) const;
  Datum constantAddress(const llvm::Constant &constant);
  Datum allocate(const llvm::Value &source, llvm::StringRef allocator, std::uint64_t alignment,
                 const Datum &size);
  void touch(const Step &step, const Datum &address, std::uint64_t bytes, bool writes);
  void access(const Step &step);
  Datum read(const Step &step, Datum address, llvm::Type *type);
  void forget(std::uint64_t address, std::uint64_t bytes);
  void escape(const Datum &address, bool clobbers);
  void transfer(const Step &step);
  Datum call(const Step &step);

  const Slice &slice_;
  unsigned effort_;
  std::vector<Object> objects_;
  std::vector<Input> inputs_;
  llvm::DenseMap<Key, unsigned> objectIndex_;
  llvm::DenseMap<Key, unsigned> inputIndex_;
  /// By the object at the end of a range, its input.
  llvm::DenseMap<unsigned, unsigned> ends_;
  std::uint64_t steps_ = 0;

  Run run_;
  std::vector<Datum> slots_;
  std::map<std::uint64_t, Cell> cells_;
  std::vector<Copy> copies_;
  /// Something was learnt that changes the addresses, so the run must start again.
  bool stale_ = false;
  /// The current block was reached by going round a loop.
  bool repeats_ = false;
};

} // namespace lanelint::intrinsics
