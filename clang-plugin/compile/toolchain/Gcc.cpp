#include "clang-plugin/compile/toolchain/Gcc.h"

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
      std::exchange(unexplained, nullptr)->reason =
          message.split(':').first.split(" _").first.rtrim('.');
    }
  }
  return verdicts;
}

llvm::Expected<GccAnswer> askGcc(StringRef compiler, const Build &build, Language language,
                                 const CompileCommand &command, const Buffers &buffers,
                                 unsigned seconds) {
  for (const auto &[file, contents] : buffers)
    if (file != command.file && contents != contentsOf(file, {}))
      return failure("'{0}' is not saved", file);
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
  if (unsaved != buffers.end())
    arguments.push_back(text("-iquote{0}", llvm::sys::path::parent_path(command.namedFile())));
  llvm::append_range(arguments, build.gccFlags);
  llvm::append_range(arguments, build.warningFlags);
  arguments.insert(arguments.end(),
                   {"-H", "-S", "-o", "/dev/null", "-fopt-info-vec-optimized-missed", "-x",
                    language == Language::C ? "c" : "c++",
                    unsaved != buffers.end() ? "-" : command.namedFile()});
  auto done = runProgram(arguments, input, seconds);
  if (!done || done->status != 0)
    return failure("'{0}' failed: {1}", build.program,
                   done ? done->complaint() : toString(done.takeError()));
  GccVerdicts verdicts = parseGccRemarks(done->err, command.directory);
  verdicts.mayReorder =
      llvm::Regex("optimize.*(Ofast|fast-math|unsafe-math|associative-math)", llvm::Regex::Newline)
          .match(contentsOf(command.file, buffers));
  verdicts.cheapCostModel = hasCheapCostModel(build.gccFlags);
  return GccAnswer{std::move(verdicts), parseWarnings(done->err, command.directory)};
}

} // namespace lanelint
