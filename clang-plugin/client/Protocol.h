// What a client asks of a worker, and what it gets back. Each is one line of JSON. An empty line
// from the client cancels the request under way, which is answered all the same.
#pragma once

#include "core/CompileCommand.h"
#include "core/Files.h"
#include "core/Inputs.h"
#include "core/KernelLink.h"
#include "core/Settings.h"

namespace lanelint {

enum class Scope : std::uint8_t {
  /// The whole file, which will not come again.
  Once,
  /// The whole file, of which edited texts will follow.
  Whole,
  /// One function, without fixes, if only that was edited since the last whole analysis.
  DraftIfPossible,
};

struct Request {
  CompileCommand command;
  Settings settings;
  /// Unsaved text.
  Buffers buffers;
  /// The toolkit that the user chose, or "none"; empty to look for one.
  std::string cudaPath;
  /// Compilers that may be run although they are not on the PATH.
  std::vector<std::string> allowedCompilers;
  /// The command's arguments are the flags of Clang's front end, without a compiler.
  bool fromFrontend = false;
  /// A Clang profile that tells how hot each finding is; empty for none.
  std::string profile;
  /// The worker is likely to get more files with the same flags.
  bool othersFollow = false;
  /// The module units that the file imports, each after those that it imports itself.
  std::vector<CompileCommand> modules;
  /// The verdicts on loops are Clang's, even in a GCC build.
  bool withoutGcc = false;
  /// Other files' launches of this one's kernels.
  std::vector<KernelLink> launchesElsewhere;
  Scope scope = Scope::Once;
};

struct Answer {
  /// With exactly one file.
  Report report;
  /// The user's files that the compiler read.
  std::vector<std::string> sources;
  /// What it was made from.
  Inputs inputs;
  /// False if asking again could give another answer, as after a time limit.
  bool repeatable = false;
  /// The worker died, or was stopped at a limit. The client sets this.
  bool interrupted = false;
  std::vector<KernelLink> links;
  /// For a draft, the first and the last line that it speaks of.
  std::optional<std::pair<unsigned, unsigned>> draftedLines;

  static Answer failed(std::string file, std::string reason);
};

std::string encode(const Request &request);
std::string encode(const Answer &answer);
llvm::Expected<Request> decodeRequest(llvm::StringRef line);
llvm::Expected<Answer> decodeAnswer(llvm::StringRef line);

} // namespace lanelint
