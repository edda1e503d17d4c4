// A job's flags as Clang's front end takes them.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "clang-plugin/compile/recovery/ErrorLog.h"

#include <clang/Frontend/CompilerInvocation.h>

namespace lanelint {

/// Null, or with errors in the log, if Clang does not accept the flags.
std::shared_ptr<clang::CompilerInvocation>
invocationFor(const FrontendJob &job, const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> &files,
              ErrorLog &errors);

/// Takes out those of another compiler's `-f` and `-m` flags that Clang refuses for this job.
void dropRefusedFlags(FrontendJob &job);

} // namespace lanelint
