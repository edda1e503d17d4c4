// All that an analysis says: the answer of a worker, and the input of every output format.
#pragma once

#include "core/Finding.h"
#include "core/Reason.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>

namespace lanelint {

enum class FileStatus : std::uint8_t { Analyzed, Partial, Failed };
enum class Space : std::uint8_t { Global, Shared };
/// The side of the roofline that a kernel is on. It is `Either` where the caches decide.
enum class Roofline : std::uint8_t { Memory, Compute, Either, Unknown };

llvm::StringRef statusName(FileStatus status);
llvm::StringRef spaceName(Space space);
llvm::StringRef opName(AccessOp op);
/// Empty for `Unknown`.
llvm::StringRef rooflineName(Roofline side);

/// The extent of a block or a grid.
using Shape = std::array<unsigned, 3>;

inline std::uint64_t volume(const Shape &shape) {
  return std::uint64_t{shape[0]} * shape[1] * shape[2];
}

/// "256", "32x8" or "8x8x4".
std::string shapeName(const Shape &shape);

struct FileRecord {
  std::string path;
  FileStatus status = FileStatus::Analyzed;
  std::string reason;
};

/// Sectors or wavefronts per warp request.
struct Figures {
  double actual = 0;
  double ideal = 0;

  [[nodiscard]] double ratio() const { return ideal > 0 ? actual / ideal : 1; }
};

struct AccessRecord {
  Location where;
  std::string kernel;
  std::string expression;
  Space space = Space::Global;
  AccessOp op = AccessOp::Load;
  unsigned bytes = 0;
  double requests = 0;
  std::optional<Figures> figures;
  /// Why there are no figures.
  std::string reason;
  /// The launch that the figures are for, if one was found.
  Location launch;
  std::string gpu;
  /// Of its worst request. It does not leave the worker.
  std::optional<Picture> picture;
};

/// How the first sampled warp passes a branch, for the picture of a fix. It does not leave the
/// worker.
struct BranchRecord {
  Location where;
  std::string kernel;
  Picture picture;
};

struct LoopRecord {
  Location where;
  std::string function;
  /// False for a loop in a template that nothing instantiates, or that a limit kept from a verdict.
  bool analyzed = true;
  bool vectorized = false;
  unsigned width = 0;
  Reason reason;
  unsigned lastLine = 0;
};

/// The reason, after "not analyzed: " if that is so.
std::string explained(const Reason &reason, bool analyzed);

/// What became of a launch, or of a loop in device code.
struct SiteRecord {
  Location where;
  std::string function;
  bool analyzed = true;
  /// Empty if it was judged with its kernel.
  Reason reason;
};

/// What a launch takes of a processor. Whatever is empty is not known.
struct Resources {
  std::optional<std::uint64_t> dynamicSharedBytes;
  /// Each for one thread. Local memory includes the spills.
  std::optional<unsigned> registers;
  std::optional<unsigned> spillBytes;
  std::optional<unsigned> localBytes;
  /// Where those three come from, or why they are not known.
  std::string source;
  /// Only an upper bound while the registers or the dynamic shared memory are not known.
  std::optional<double> occupancy;
  unsigned residentBlocks = 0;
  std::vector<std::string> limits;

  [[nodiscard]] bool isBound() const { return !registers || !dynamicSharedBytes; }
};

/// Operations for each byte of global memory.
struct Intensity {
  /// If every request went to memory, and if the caches fetched each byte only once.
  std::optional<double> requested;
  std::optional<double> distinct;
  Roofline side = Roofline::Unknown;
  /// The board and its ridge, or why there is no side.
  std::string reason;
};

/// The shared memory that CUDA gives a block without being asked at run time.
inline constexpr std::uint64_t kDefaultSharedBytes = 48 << 10;

struct KernelRecord {
  std::string name;
  Location where;
  /// Empty for a kernel that was not analyzed.
  std::optional<Shape> block;
  std::uint64_t sharedBytes = 0;
  Location launch;
  std::vector<std::string> assumptions;
  /// What was not analyzed, and why.
  Reason reason;
  std::string gpu;
  Resources resources;
  Intensity intensity;
  /// Of one launch. `timeReason` says why there is none, or whose rates it rests on.
  std::optional<double> microseconds;
  std::string timeReason;
  Resource bound = Resource::Unknown;
  /// It does not leave the worker.
  bool blockIsGuessed = false;

  [[nodiscard]] bool exceedsDefaultShared() const {
    return sharedBytes + resources.dynamicSharedBytes.value_or(0) > kDefaultSharedBytes;
  }
};

struct Report {
  std::vector<FileRecord> files;
  std::vector<Finding> findings;
  std::vector<AccessRecord> accesses;
  std::vector<LoopRecord> loops;
  std::vector<KernelRecord> kernels;
  /// Remarks about the run as a whole, each said once.
  std::vector<std::string> notices;
  /// For a baseline to tell what is gone: the headers that a run over folders or a whole build has
  /// read, and the rules that its options left out.
  std::vector<std::string> headers;
  std::vector<std::string> rulesLeftOut;
  std::vector<BranchRecord> branches;
  std::vector<SiteRecord> launches;
  std::vector<SiteRecord> kernelLoops;

  void append(Report other);

  /// Sorts every list, and keeps one entry where several source files told of the same header.
  void normalize();

  /// Drops the findings and records whose place is not wanted.
  void keepPlaces(llvm::function_ref<bool(const Location &)> wanted);

  void renameFiles(llvm::function_ref<std::string(llvm::StringRef)> rename);
};

} // namespace lanelint
