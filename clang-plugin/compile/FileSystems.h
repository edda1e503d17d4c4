// The files as the compiler sees them: the disk, under lanelint's headers and any unsaved text.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "clang-plugin/compile/recovery/CudaSourceWorkarounds.h"

namespace lanelint {

/// Notes in `inputs`, which must outlive it, all that is asked of the disk. Null if the job's
/// directory does not exist.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
fileSystemFor(const FrontendJob &job, const SharedObjects &sharedObjects, Inputs &inputs);

} // namespace lanelint
