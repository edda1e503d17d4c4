#include "clang-plugin/compile/toolchain/Gcc.h"

#include "clang-plugin/compile/toolchain/MirroredTree.h"
#include "core/Paths.h"
#include "core/Subprocess.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace {

/// Whether the flags leave GCC with its "very cheap" cost model.
bool hasCheapCostModel(llvm::ArrayRef<std::string> flags) {
  return flags.front() == "-O2" && llvm::none_of(flags, [](StringRef flag) {
           return flag == "-ftree-vectorize" || flag == "-ftree-loop-vectorize" ||
                  flag.starts_with("-fvect-cost-model=");
         });
}

void readFlags(llvm::ArrayRef<std::string> flags, GccVerdicts &verdicts) {
  verdicts.cheapCostModel = hasCheapCostModel(flags);
  for (StringRef flag : flags) {
    const bool isFast = flag == "-Ofast" || flag == "-ffast-math";
    verdicts.setsErrno =
        flag == "-fmath-errno" || (verdicts.setsErrno && !isFast && flag != "-fno-math-errno");
    verdicts.mayTrap =
        flag == "-ftrapping-math" || (verdicts.mayTrap && !isFast && flag != "-fno-trapping-math" &&
                                      flag != "-funsafe-math-optimizations");
    if (flag.consume_front("--param=vect-max-version-for-alias-checks="))
      llvm::to_integer(flag, verdicts.mostOverlapTests);
  }
}

/// Each folder of headers is first searched in the copy.
Arguments searchingCopies(llvm::ArrayRef<std::string> flags, const MirroredTree &tree,
                          StringRef directory) {
  Arguments all;
  for (const StringRef flag : flags) {
    for (const StringRef option : {"-I", "-iquote"})
      if (flag.starts_with(option))
        all.push_back(option.str() +
                      tree.inside(canonicalPath(flag.drop_front(option.size()), directory)));
    all.push_back(flag.str());
  }
  return all;
}

std::vector<Complaint> parseWarnings(StringRef output, StringRef directory) {
  const llvm::Regex pattern("^(.+):([0-9]+):([0-9]+): (warning: .*|.*\\[-W.*\\])$");
  std::vector<Complaint> complaints;
  for (const StringRef line : llvm::split(output, '\n'))
    if (llvm::SmallVector<StringRef> parts;
        (line.contains("warning") || line.contains("[-W")) && pattern.match(line, &parts)) {
      Complaint &found =
          complaints.emplace_back(Complaint{{canonicalPath(parts[1], directory)}, parts[4].str()});
      llvm::to_integer(parts[2], found.where.line);
      llvm::to_integer(parts[3], found.where.column);
    }
  return complaints;
}

} // namespace

GccVerdicts parseGccRemarks(StringRef remarks, StringRef directory) {
  const llvm::Regex pattern("^(.+):([0-9]+):([0-9]+): (optimized|missed): +(.*)$");
  const llvm::Regex width("^loop vectorized using (([0-9]+) byte|variable length)");
  GccVerdicts verdicts;
  GccVerdicts::Verdict *unexplained = nullptr;
  std::map<std::string, std::string> paths;
  for (const StringRef line : llvm::split(remarks, '\n')) {
    if (const StringRef rest = line.ltrim('.'); line.starts_with('.') && rest.starts_with(' '))
      verdicts.headers.insert(canonicalPath(rest.drop_front(), directory));
    llvm::SmallVector<StringRef> parts;
    if (!line.contains("vectoriz") || !pattern.match(line, &parts))
      continue;
    std::string &path = paths[parts[1].str()];
    if (path.empty())
      path = canonicalPath(parts[1], directory);
    Location where{path};
    llvm::to_integer(parts[2], where.line);
    llvm::to_integer(parts[3], where.column);
    StringRef message = parts[5];
    if (llvm::SmallVector<StringRef> size; width.match(message, &size)) {
      // A vector of variable length has at least 16 bytes.
      unsigned bytes = 16;
      llvm::to_integer(size[2], bytes);
      verdicts.loops.emplace(where, GccVerdicts::Verdict{bytes, ""});
    } else if (message.starts_with("couldn't vectorize loop")) {
      unexplained = &verdicts.loops.emplace(where, GccVerdicts::Verdict())->second;
    } else if (unexplained && message.consume_front("not vectorized: ")) {
      unexplained->meetsBranch = message.contains("control flow");
      std::exchange(unexplained, nullptr)->reason =
          message.split(':').first.split(" _").first.rtrim('.');
    }
  }
  return verdicts;
}

llvm::Expected<GccAnswer> askGcc(StringRef compiler, const Build &build, Language language,
                                 const CompileCommand &command, const Buffers &buffers,
                                 const std::set<std::string> &sources, unsigned seconds) {
  std::vector<std::string> editedHeaders;
  for (const auto &[file, contents] : buffers)
    if (file != command.file && sources.contains(file) && contents != contentsOf(file, {}))
      editedHeaders.push_back(file);
  MirroredTree tree;
  if (llvm::Error error =
          editedHeaders.empty() ? llvm::Error::success() : tree.fill(sources, buffers))
    return error;
  const auto unsaved = buffers.find(command.file);
  std::string input;
  if (unsaved != buffers.end()) {
    llvm::raw_string_ostream stream(input);
    (stream << "#line 1 \"").write_escaped(command.namedFile()) << "\"\n"
                                                                << withoutBom(unsaved->second);
  }
  // The worker has no other use for its working directory.
  if (const std::error_code error = fs::set_current_path(command.directory))
    return failure("cannot enter '{0}': {1}", command.directory, error.message());

  // Only the first include can be a precompiled header, which GCC would map into its own memory.
  Arguments arguments{compiler.str(), "-include/dev/null"};
  std::string source = command.namedFile();
  if (!editedHeaders.empty())
    source = tree.inside(command.file);
  else if (unsaved != buffers.end())
    source = "-";
  if (source != command.namedFile())
    arguments.push_back(text("-iquote{0}", llvm::sys::path::parent_path(command.namedFile())));
  llvm::append_range(arguments, editedHeaders.empty()
                                    ? build.gccFlags
                                    : searchingCopies(build.gccFlags, tree, command.directory));
  llvm::append_range(arguments, build.warningFlags);
  arguments.insert(arguments.end(),
                   {"-H", "-S", "-o", "/dev/null", "-fopt-info-vec-optimized-missed", "-x",
                    language == Language::C ? "c" : "c++", source});
  auto done = runProgram(arguments, input, seconds);
  if (!done || done->status != 0)
    return failure("'{0}' failed: {1}", build.program,
                   done ? done->complaint() : toString(done.takeError()));
  if (!editedHeaders.empty()) {
    const GccVerdicts onCopies = parseGccRemarks(done->err, command.directory);
    for (const std::string &header : editedHeaders)
      if (!onCopies.headers.contains(tree.inside(header)))
        return failure("'{0}' is not saved", header);
  }
  const std::string output = tree.withOriginalPaths(done->err);
  GccVerdicts verdicts = parseGccRemarks(output, command.directory);
  verdicts.mayReorder =
      llvm::Regex("optimize.*(Ofast|fast-math|unsafe-math|associative-math)", llvm::Regex::Newline)
          .match(contentsOf(command.file, buffers));
  readFlags(build.gccFlags, verdicts);
  return GccAnswer{std::move(verdicts), parseWarnings(output, command.directory)};
}

} // namespace lanelint
