#include "tools/lanelint/inputs/ChangedLines.h"

#include "clang-plugin/compile/Frontend.h"
#include "core/Lines.h"
#include "core/Paths.h"
#include "core/Subprocess.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// What git prints. The error is the first line of its complaint.
llvm::Expected<std::string> git(StringRef folder, llvm::ArrayRef<StringRef> words) {
  const auto program = llvm::sys::findProgramByName("git");
  if (!program)
    return failure("git is not installed");
  Arguments arguments{*program, "-C", folder.str(), "-c", "core.fsmonitor=false"};
  for (const StringRef word : words)
    arguments.push_back(word.str());
  auto done = runProgram(arguments);
  if (!done)
    return done.takeError();
  if (done->status != 0)
    return failure("{0}", StringRef(done->err).split('\n').first.str());
  return std::move(done->out);
}

/// git writes a name with unusual bytes as a C string, and ends one with a blank in a tab.
std::string unquote(StringRef name) {
  name.consume_back("\t");
  if (!name.consume_front("\"") || !name.consume_back("\""))
    return name.str();
  std::string plain;
  for (size_t index = 0; index < name.size(); ++index) {
    unsigned byte = 0;
    if (name[index] != '\\' || index + 1 == name.size()) {
      plain += name[index];
    } else if (!name.substr(++index, 3).getAsInteger(8, byte)) {
      plain += static_cast<char>(byte);
      index += 2;
    } else {
      const size_t letter = StringRef("abtnvfr").find(name[index]);
      plain += letter == StringRef::npos ? name[index] : static_cast<char>('\a' + letter);
    }
  }
  return plain;
}

} // namespace

llvm::Expected<ChangedLines> ChangedLines::since(StringRef revision, StringRef folder) {
  // A hook is given these. With GIT_DIR alone, git takes any folder for the top of the work tree.
  if (!llvm::sys::Process::GetEnv("GIT_WORK_TREE"))
    for (const char *variable : {"GIT_DIR", "GIT_INDEX_FILE"})
      unsetenv(variable); // NOLINT(concurrency-mt-unsafe): no thread has started yet.
  auto top = git(folder, {"rev-parse", "--show-toplevel"});
  if (!top)
    return failure("--changed-since needs a git repository at {0}: {1}", folder,
                   toString(top.takeError()));
  const StringRef root = StringRef(*top).drop_back();
  const auto commit = expectedToOptional(
      git(root, {"rev-parse", "--verify", "--end-of-options", revision.str() + "^{commit}"}));
  if (!commit)
    return failure("git knows no revision '{0}'; a shallow clone may have to fetch it", revision);
  const auto base =
      expectedToOptional(git(root, {"merge-base", StringRef(*commit).trim(), "HEAD"}));
  ChangedLines changed;
  changed.hasCommonAncestor_ = base.has_value();
  if (llvm::Error error = changed.add(root.str(), StringRef(base.value_or(*commit)).trim().str()))
    return failure("git failed: {0}", toString(std::move(error)));
  return changed;
}

llvm::Error ChangedLines::add(const std::string &root, const std::string &base) {
  auto diff =
      base.empty()
          ? llvm::Expected<std::string>("")
          : git(root, {"diff", "--unified=0", "--inter-hunk-context=0", "--no-color", "--text",
                       "--no-ext-diff", "--no-textconv", "--no-prefix", "--find-renames",
                       "--ignore-cr-at-eol", "--ignore-submodules=all", base, "--"});
  auto others = git(root, {"ls-files", "-z", "--others", "--exclude-standard",
                           base.empty() ? "--cached" : "--full-name"});
  auto tracked = git(root, {"ls-files", "-z", "--stage"});
  if (!diff || !others || !tracked)
    return joinErrors(diff.takeError(), joinErrors(others.takeError(), tracked.takeError()));
  readDiff(*diff, root, base);
  const std::string gone =
      expectedToOptional(
          git(root, {"diff", "-z", "--name-only", "--no-renames", "--diff-filter=D", base, "--"}))
          .value_or("");
  for (const StringRef name : llvm::split(gone, '\0'))
    if (const std::string file = canonicalPath(name, root);
        isHeader(file) || sourceLanguage(file)) {
      removed_.insert(file);
      origins_[file] = {root, text("{0}:{1}", base, name)};
    }
  for (const StringRef name : llvm::split(*others, '\0'))
    untracked_.insert(canonicalPath(name, root));

  constexpr StringRef kSubmoduleMode = "160000 ";
  for (const StringRef entry : llvm::split(*tracked, '\0')) {
    const StringRef name = entry.split('\t').second;
    const std::string inner = text("{0}/{1}", root, name);
    if (!entry.starts_with(kSubmoduleMode) || !llvm::sys::fs::exists(inner + "/.git"))
      continue;
    const auto recorded =
        expectedToOptional(git(root, {"rev-parse", "--verify", text("{0}:{1}", base, name)}));
    const std::string old = base.empty() ? "" : StringRef(recorded.value_or("")).trim().str();
    const bool isFetched = !old.empty() && expectedToOptional(git(inner, {"cat-file", "-e", old}));
    if (llvm::Error error = add(inner, isFetched ? old : ""))
      return error;
  }
  return llvm::Error::success();
}

std::optional<std::string> ChangedLines::textBefore(const std::string &file) const {
  const auto origin = origins_.find(file);
  return origin == origins_.end()
             ? std::nullopt
             : expectedToOptional(
                   git(origin->second.root, {"cat-file", "blob", origin->second.object}));
}

void ChangedLines::readDiff(StringRef diff, StringRef root, StringRef base) {
  std::string file;
  std::string before;
  unsigned body = 0;
  for (StringRef line : llvm::split(diff, '\n')) {
    // A line of the text can look like the name of a file.
    if (body > 0) {
      body -= line.starts_with('+') || line.starts_with('-') ? 1 : 0;
    } else if (line.consume_front("--- ")) {
      before = unquote(line);
    } else if (line.consume_front("+++ ")) {
      file = canonicalPath(unquote(line), root);
      if (before != "/dev/null")
        origins_[file] = {root.str(), text("{0}:{1}", base, before)};
    } else if (line.consume_front("@@ -")) {
      const auto read = [](StringRef range) {
        const auto [first, count] = range.split(' ').first.split(',');
        Hunk hunk{.count = 1};
        llvm::to_integer(first, hunk.first, 10);
        llvm::to_integer(count, hunk.count, 10);
        return hunk;
      };
      hunks_[file].push_back(read(line.split(" +").second));
      body = read(line).count + hunks_[file].back().count;
    }
  }
}

bool ChangedLines::touch(const std::string &file, unsigned first, unsigned last) const {
  const auto found = hunks_.find(file);
  if (found == hunks_.end())
    return untracked_.contains(file);
  return llvm::any_of(found->second, [&](const Hunk &hunk) {
    return hunk.count == 0 ? first <= hunk.first && hunk.first < last
                           : hunk.first <= last && first < hunk.first + hunk.count;
  });
}

bool ChangedLines::touch(const Finding &finding) const {
  const auto isRelated = [&](const Location &at) { return touch(at.file, at.line, at.line); };
  const auto isReached = [&](const Edit &edit) {
    // An insertion at the start of a line, such as an #include, leaves that line as it is.
    const std::string contents = hunks_.contains(edit.file) ? contentsOf(edit.file, {}) : "";
    const Lines lines(contents);
    return !contents.empty() && (edit.length > 0 || lines.columnOf(edit.offset) > 1) &&
           touch(edit.file, lines.lineOf(edit.offset), lines.lineOf(edit.offset));
  };
  return touch(finding.where.file, finding.where.line,
               std::max(finding.where.line, finding.lastLine)) ||
         llvm::any_of(finding.related, isRelated) ||
         llvm::any_of(finding.fixes,
                      [&](const Fix &fix) { return llvm::any_of(fix.edits, isReached); });
}

} // namespace lanelint
