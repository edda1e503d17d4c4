// Two ways to get a file's PTX: from nvcc, or from Clang's own IR.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

/// nvcc hands its arguments to a shell, so a command that holds any character which a shell would
/// act on is refused. `gpu` is spelled as for `-arch`.
llvm::Expected<std::string> ptxFromNvcc(llvm::StringRef toolkit, const Build &build,
                                        const CompileCommand &command, llvm::StringRef gpu,
                                        unsigned seconds);

/// The module must be as the front end left it.
llvm::Expected<std::string> ptxFromModule(const llvm::Module &module, llvm::StringRef toolkit,
                                          llvm::StringRef gpu);

} // namespace lanelint
