// Finds the faults of one launch: tails, alignment, barriers, races, bounds and overflow.
//
// Every warp of the blocks at the corners of the grid is run (Probe.h), at sizes that fill the grid
// exactly and at ragged ones (Edges.h). A thread is a witness only if no unknown condition could
// have kept it away. Blocks inside the grid are not run.
#pragma once

#include "passes/gpu/hazards/Edges.h"

namespace lanelint {

void findMissingTails(Edges &edges, const SourceMap &source, Hazards &hazards);

/// With `hypothetical`, also for sizes that nothing shows to occur.
void findMisalignments(Edges &edges, const SourceMap &source, bool hypothetical, Hazards &hazards);

/// `rivalBlocks` are the other shapes that a guessed block might have.
void findSyncFaults(Edges &edges, const SourceMap &source, llvm::ArrayRef<Shape> rivalBlocks,
                    Hazards &hazards);

/// Races, reads of unwritten words, and accesses outside shared and local arrays.
void findArrayFaults(Edges &edges, const SourceMap &source, const Experiments &experiments,
                     const Target &target, Hazards &hazards);
void findOverflow(const Edges &edges, const Shape &block, const SourceMap &source,
                  const Target &target, Hazards &hazards);

/// The sizes just above the last multiple of the tile, which leave the last block nearly empty.
std::optional<Edges::Values> nearlyEmptyBlock(const Edges &edges, const Tiling &tiling);

} // namespace lanelint
