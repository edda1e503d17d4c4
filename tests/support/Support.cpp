#include "tests/support/Support.h"

#include "clang-plugin/engine/Engine.h"
#include "core/Paths.h"
#include "core/ReportJson.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

std::string sourcePath(StringRef relative) { return canonicalPath(relative, LANELINT_SOURCE_DIR); }

std::string readFile(StringRef path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  EXPECT_TRUE(buffer) << "cannot read " << path.str();
  return buffer ? (*buffer)->getBuffer().str() : "";
}

std::vector<std::string> sourceFiles(StringRef folder, llvm::ArrayRef<StringRef> extensions) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(sourcePath(folder), error), end;
       !error && entry != end; entry.increment(error))
    if (llvm::is_contained(extensions, llvm::sys::path::extension(entry->path())))
      files.push_back(relativeTo(entry->path(), sourcePath("")));
  llvm::sort(files);
  return files;
}

std::vector<std::map<std::string, std::string>> readTable(StringRef relative) {
  const std::string contents = readFile(sourcePath(relative));
  StringRef rest = contents;
  const auto names = llvm::to_vector(llvm::split(takeLine(rest), '\t'));
  std::vector<std::map<std::string, std::string>> rows;
  while (!rest.empty()) {
    rows.emplace_back();
    const auto cells = llvm::to_vector(llvm::split(takeLine(rest), '\t'));
    for (const auto [name, cell] : llvm::zip(names, cells))
      rows.back()[name.str()] = cell;
  }
  return rows;
}

Request requestFor(StringRef path, const Arguments &flags) {
  Request request{
      .command = {"/",
                  path.str(),
                  {"", "-O3", "--target=x86_64-linux-gnu", "-march=x86-64-v3", "--rocm-path=none"}},
      .settings = {.notes = true},
      .cudaPath = "none"};
  llvm::append_range(request.command.arguments, flags);
  return request;
}

Report analyzeText(StringRef name, StringRef contents, const Arguments &flags,
                   const Settings &settings) {
  Request request = requestFor("/unsaved/" + name.str(), flags);
  request.settings = settings;
  request.buffers[request.command.file] = contents;
  Report report = analyze(request).report;
  EXPECT_EQ(report.files.front().status, FileStatus::Analyzed) << report.files.front().reason;
  return report;
}

std::vector<std::string> briefs(const Report &report) {
  std::vector<std::string> lines;
  lines.reserve(report.findings.size());
  for (const Finding &finding : report.findings)
    lines.push_back(
        text("{0} {1} {2}", finding.where.line, levelName(finding.level), finding.rule));
  return lines;
}

std::string testName(const testing::TestParamInfo<std::string> &info) {
  std::string name = llvm::sys::path::filename(info.param).str();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return name;
}

Report Outcome::report() const {
  auto parsed = llvm::json::parse<Report>(out);
  if (parsed)
    return *parsed;
  ADD_FAILURE() << toString(parsed.takeError()) << "\n" << out << err;
  return {};
}

Sandbox::Sandbox() {
  llvm::SmallString<128> folder;
  EXPECT_FALSE(fs::createUniqueDirectory("lanelint-test", folder));
  root_ = canonicalPath(folder);
}

Sandbox::~Sandbox() { EXPECT_FALSE(fs::remove_directories(root_)); }

void Sandbox::write(StringRef name, StringRef contents) const {
  EXPECT_FALSE(fs::create_directories(llvm::sys::path::parent_path(path(name))));
  std::error_code error;
  llvm::raw_fd_ostream(path(name), error) << contents;
  EXPECT_FALSE(error);
}

Outcome Sandbox::shell(StringRef command) const {
  const std::string script =
      text("cd '{0}' && PATH='{1}':$PATH && export XDG_CACHE_HOME='{0}/.cache' && "
           "unset NO_COLOR && ({2}) >.out 2>.err",
           root_, llvm::sys::path::parent_path(LANELINT_PROGRAM), command);
  const int status = llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", script});
  return {status, readFile(path(".out")), readFile(path(".err"))};
}

} // namespace lanelint
