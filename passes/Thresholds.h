// The thresholds that decide whether there is a finding, and its level. Those that users can set
// are options in rules/. Limits on effort stay with the analyses that they bound.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanelint {

// CPU loops.

/// Up to this many iterations, a vector loop does not pay for its set-up.
inline constexpr unsigned kTinyTripCount = 15;
/// A loop is incidental in a function of this many lines that is this many times as long as the
/// loop. Such loops mostly set up or look up.
inline constexpr unsigned kLongFunction = 16;
inline constexpr unsigned kIncidentalShare = 4;
/// A loop that needs more kinds of change than this is not worth a warning.
inline constexpr size_t kMostRemedies = 2;
/// The vectorizer gives up, or loses its gain, at about this many overlap checks.
inline constexpr unsigned kManyOverlapChecks = 24;
/// A function of more instructions is not worth inlining for the sake of its caller's loop.
inline constexpr unsigned kSmallCallee = 60;
/// A loop that vectorizes in spite of its structs must waste this many times `min-ratio`, in
/// structs of more than this many bytes. Smaller ones are loaded whole and shuffled.
inline constexpr double kMarginWhenVectorized = 2.5;
inline constexpr std::uint64_t kSmallRecord = 16;
/// A loop is cold if another of the same program is estimated to run this many times as often. It
/// is hot from this many iterations, which takes three levels of loops or large constants.
inline constexpr double kColdLoop = 1000;
inline constexpr double kHotLoopRuns = 1e6;
/// So many accesses that span two cache lines make a pattern, and not an edge.
inline constexpr unsigned kHotAccesses = 16;

// GPU performance. `min-gain` decides what is a warning. These decide what is certain enough to be
// one, and what is worth a note if it gains less.

/// A hidden finding gains this many times more once the others are cured.
inline constexpr double kHiddenGain = 1.1;

// GPU accesses.

/// A warp that starts off a sector's edge takes 5 sectors for 4. That alone is never a finding.
inline constexpr double kLeastRatio = 1.3;
/// So few lanes waste little even if each takes a sector or a wavefront of its own.
inline constexpr double kFewLanes = 2.5;
/// Neighbouring lanes that only start off a sector's edge are worth a word from about double.
inline constexpr double kStraddleRatio = 1.9;
/// Where data switches lanes off, the true figure is lower by an unknown amount.
inline constexpr double kMarginUnderData = 2;
/// A library's struct of this size, such as a generator's state, is not the user's to rearrange.
inline constexpr std::uint64_t kOpaqueRecordBytes = 32;
/// Quantized weights come in packed blocks of up to this size, of which each lane reads a few
/// bytes.
inline constexpr std::uint64_t kLargestPackedBlock = 512;
inline constexpr double kPackedBytesPerLane = 2;
/// Where another size or block leaves no more than this ratio, the finding says that they decide.
inline constexpr double kCleanRatio = 1.3;
/// With more instructions than this for each access, the accesses are not what takes the time.
inline constexpr double kMostWorkPerStreamAccess = 16;
/// In elements: too few to report.
inline constexpr double kShortStream = 1 << 14;

// GPU divergence.

/// The share of a kernel's work that must be lost.
inline constexpr double kLeastIdleShare = 0.08;
/// With fewer instructions on its lighter sides, a branch has only one side.
inline constexpr double kLeastSideWork = 16;
/// For a note, the share of the lanes that may be active in the work.
inline constexpr double kMostActiveShare = 0.75;
/// Trip counts that differ by less are the ragged end of a strided loop.
inline constexpr double kLeastTripSpread = 4;

// Other GPU advice.

/// The share of an atomic's requests that have one address, and their mean number of lanes.
inline constexpr double kLeastContendedShare = 0.9;
inline constexpr double kLeastContendingLanes = 8;
/// So few iterations leave nothing to overlap.
inline constexpr double kFewCopyTrips = 4;
/// Preparing a reciprocal pays from so many divisions. For a note, they are this share of the work.
inline constexpr double kFewDivisions = 16;
inline constexpr double kLeastDivisionShare = 0.2;
/// The fewest spilled bytes, in all and for each register, for which bench/rules/advice.cu shows a
/// gain. The model does not know how often spills run.
inline constexpr unsigned kHeavySpills = 160;
inline constexpr unsigned kHeavySpillsEach = 2;
/// A grid is small if it fills at most this share of the GPU.
inline constexpr double kIdleGridShare = 0.25;
/// Nobody would reshape a launch, or widen its words, to save less.
inline constexpr double kNoticeableMicroseconds = 20;
/// A smaller copy to or from the host is a flag or a result, which the host needs.
inline constexpr double kLeastHostCopyBytes = 1 << 16;
/// Copies outside a loop get a note from this many times their kernel's time.
inline constexpr double kDwarfingCopies = 10;

} // namespace lanelint
