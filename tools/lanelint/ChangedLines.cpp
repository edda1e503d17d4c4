#include "tools/lanelint/ChangedLines.h"

#include "clang-plugin/compile/Frontend.h"
#include "core/Lines.h"
#include "core/Paths.h"
#include "core/Subprocess.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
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
  auto top = git(folder, {"rev-parse", "--show-toplevel"});
  if (!top)
    return failure("--changed-since needs a git repository at {0}: {1}", folder,
                   toString(top.takeError()));
  const StringRef root = StringRef(*top).drop_back();
  const auto commit = expectedToOptional(
      git(root, {"rev-parse", "--verify", "--end-of-options", revision.str() + "^{commit}"}));
  if (!commit)
    return failure("git knows no revision '{0}'; a shallow clone may have to fetch it", revision);
  // A shallow clone may hold no common ancestor.
  const std::string base =
      expectedToOptional(git(root, {"merge-base", StringRef(*commit).trim(), "HEAD"}))
          .value_or(*commit);
  auto diff = git(root, {"diff", "--unified=0", "--inter-hunk-context=0", "--no-color", "--text",
                         "--no-ext-diff", "--no-textconv", "--no-prefix", "--find-renames",
                         "--ignore-cr-at-eol", "--submodule=diff", StringRef(base).trim(), "--"});
  auto others = git(root, {"ls-files", "-z", "--others", "--exclude-standard"});
  if (!diff || !others)
    return failure("git failed: {0}", toString(joinErrors(diff.takeError(), others.takeError())));
  ChangedLines changed;
  changed.readDiff(*diff, root);
  for (const StringRef name : llvm::split(*others, '\0'))
    changed.untracked_.insert(canonicalPath(name, root));
  return changed;
}

void ChangedLines::readDiff(StringRef diff, StringRef root) {
  std::string file;
  unsigned added = 0;
  for (StringRef line : llvm::split(diff, '\n')) {
    // An added line can look like the name of a file.
    if (added > 0) {
      added -= line.starts_with('+') ? 1 : 0;
    } else if (line.consume_front("+++ ")) {
      file = canonicalPath(unquote(line), root);
    } else if (line.starts_with("@@ ")) {
      const auto [first, count] = line.split(" +").second.split(' ').first.split(',');
      Hunk hunk{.count = 1};
      llvm::to_integer(first, hunk.first, 10);
      llvm::to_integer(count, hunk.count, 10);
      hunks_[file].push_back(hunk);
      added = hunk.count;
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
  const auto isEdited = [&](const Edit &edit) {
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
                      [&](const Fix &fix) { return llvm::any_of(fix.edits, isEdited); });
}

} // namespace lanelint
