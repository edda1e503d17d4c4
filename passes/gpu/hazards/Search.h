// The searches for each kind of hazard in one launch.
#pragma once

#include "passes/gpu/hazards/Edges.h"

namespace lanelint {

void findMissingTails(Edges &edges, const SourceMap &source, Hazards &hazards);

/// With `hypothetical`, also for sizes that nothing shows to occur.
void findMisalignments(Edges &edges, const SourceMap &source, bool hypothetical, Hazards &hazards);

/// `rivalBlocks` are the other shapes that a guessed block might have.
void findSyncFaults(Edges &edges, const SourceMap &source, llvm::ArrayRef<Shape> rivalBlocks,
                    Hazards &hazards);

/// The sizes just above the last multiple of the tile, which leave the last block nearly empty.
std::optional<Edges::Values> nearlyEmptyBlock(const Edges &edges, const Tiling &tiling);

} // namespace lanelint
