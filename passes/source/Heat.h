// How often a finding's code ran, by one of Clang's profiles.
#pragma once

#include "passes/cpu/loops/Loops.h"
#include "passes/source/SourceMap.h"

namespace lanelint {

/// Notes where the statement of each finding and each loop ends, for a profile's lines to be
/// summed.
void noteLastLines(Report &report, const SourceMap &source);

/// Sets the heat of the findings in the functions that the profile knows. The pipeline must be that
/// of a compilation that uses the profile.
void measureHeat(std::vector<Finding> &findings, RunPipeline runPipeline, const SourceMap &source);

/// The flag that makes Clang use a profile. The error says why the file is none.
llvm::Expected<std::string> profileFlag(llvm::StringRef profile);

/// A profile of the IR knows a static function by the path that the build gave its source. Names
/// the module likewise.
void nameAsInProfile(llvm::Module &module, llvm::StringRef profile);

} // namespace lanelint
