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
/// So many accesses that span two cache lines make a pattern, and not an edge.
inline constexpr unsigned kHotAccesses = 16;

// GPU accesses.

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
/// In elements: too few to report, and enough for the gain that bench/rules/advice.cu shows.
inline constexpr double kShortStream = 1 << 14;
inline constexpr double kLongStream = 1 << 22;

// GPU divergence.

/// The share of a kernel's work that must be lost, and the larger one for a lone leader.
inline constexpr double kLeastIdleShare = 0.08;
inline constexpr double kLeastLeaderIdleShare = 0.25;
/// The share of lanes that may be active in the work, with work on several sides and on one.
inline constexpr double kSharedEfficiency = 0.75;
inline constexpr double kOneSidedEfficiency = 0.6;
/// Trip counts that differ by less are the ragged end of a strided loop.
inline constexpr double kLeastTripSpread = 4;

// Other GPU advice. It is a warning only in the range where bench/rules/advice.cu shows a gain.

/// The fewest threads, for local memory, atomics and division.
inline constexpr double kLargeGrid = 4096;
/// The share of an atomic's requests that have one address, and their mean number of lanes.
inline constexpr double kLeastContendedShare = 0.9;
inline constexpr double kLeastContendingLanes = 8;
/// The instructions for each such request that hide its cost: where the whole grid queues at one
/// address, and where only some warps do.
inline constexpr double kHidesGridQueue = 10000;
inline constexpr double kHidesOwnQueue = 200;
/// So few iterations leave nothing to overlap.
inline constexpr double kFewCopyTrips = 4;
/// Preparing a reciprocal pays from a few costly divisions, or many cheap ones.
inline constexpr double kFewDivisions = 16;
inline constexpr double kManyDivisions = 64;
/// Their share of the kernel's work, for a note and for a warning.
inline constexpr double kLeastDivisionShare = 0.2;
inline constexpr double kDominantDivisionShare = 0.5;
/// A thread's accesses of a local array, and their share of the kernel's work.
inline constexpr double kLeastLocalAccesses = 32;
inline constexpr double kLeastLocalShare = 0.2;
/// The fewest spilled bytes, in all and for each register.
inline constexpr unsigned kHeavySpills = 160;
inline constexpr unsigned kHeavySpillsEach = 2;
/// Blocks of so few threads, in so large a grid.
inline constexpr unsigned kTinyBlock = 16;
inline constexpr double kManyBlocks = 8192;
/// So few resident warps cannot hide the latency of memory.
inline constexpr unsigned kStarvedWarps = 4;
/// So few blocks find a processor each, so nothing is gained by fitting more.
inline constexpr double kFewBlocks = 128;

} // namespace lanelint
