// Where the output goes, and in which order and format.
#pragma once

#include "tools/lanelint/Options.h"

namespace lanelint {

/// Prints in one piece, and so that no text of the user's reads as a command to a CI runner.
void printWithoutCommands(llvm::raw_ostream &out,
                          llvm::function_ref<void(llvm::raw_ostream &)> print);

void chooseColor(llvm::raw_ostream &stream, const Options &options, bool isTerminal);

/// Better to hear of a bad `-o` before a long run than after.
llvm::Error checkOutput(const Options &options);

/// The error for an `-o` that turns out to name one of the inputs.
llvm::Error outputIsInput(const Options &options);

/// A file is replaced only once all of it has been written.
llvm::Error writeOutput(const Options &options,
                        llvm::function_ref<void(llvm::raw_ostream &)> print);

/// If the options ask for it, puts errors first, then the hottest, then the most wasteful.
void rank(Report &report, const Options &options);

/// The folder from which the output's paths start. SARIF and annotations are read from the top of
/// the repository.
std::string rootOfPaths(const Options &options);

/// The report's paths must start from there.
void printReport(llvm::raw_ostream &out, const Report &report, const Options &options, bool tables);

} // namespace lanelint
