#include "tools/lanelint/run/Run.h"

#include "clang-plugin/compile/TextScan.h"
#include "core/Text.h"
#include "tools/lanelint/inputs/Includers.h"
#include "tools/lanelint/run/CrossFile.h"

#include <llvm/Support/Path.h>

namespace lanelint {

namespace {

/// By path.
using Headers = std::map<std::string, const HeaderJob *>;

class Run {
public:
  Run(const Plan &plan, Pool &pool) : plan_(plan), pool_(pool) {
    report_.notices = plan.notices;
    report_.rulesLeftOut = plan.rulesLeftOut;
  }

  Report carryOut() {
    Headers left;
    for (const HeaderJob &header : plan_.headers)
      left.emplace(header.alone.command.file, &header);
    std::set<std::string> unbuilt(plan_.unbuilt.begin(), plan_.unbuilt.end());
    std::set<std::string> headers;
    for (Answer &answer : analyzeSources(plan_, pool_)) {
      for (const std::string &file : answer.sources) {
        unbuilt.erase(file);
        if (plan_.isWhole && file != answer.report.files.front().path)
          headers.insert(file);
      }
      asked_.insert(answer.report.files.front().path);
      cover(left, answer);
      report_.append(std::move(answer.report));
    }
    if (!unbuilt.empty())
      report_.notices.push_back(
          text("not analyzed, because the compile database has no command for {0}: {1}",
               unbuilt.size() == 1 ? "it" : "them", nameSome(llvm::to_vector(unbuilt))));
    const Headers throughIncluders = left;
    askIncluders(left);
    askOtherIncluders(throughIncluders);
    askAlone(left);
    if (const std::string trouble = pool_.cache() ? pool_.cache()->trouble() : ""; !trouble.empty())
      report_.notices.push_back(trouble);
    llvm::append_range(report_.headers, headers);
    // A header's own folder may exclude it, where that of its includer does not.
    const std::set<std::string> excluded(plan_.excluded.begin(), plan_.excluded.end());
    report_.keepPlaces([&](const Location &where) { return !excluded.contains(where.file); });
    report_.normalize();
    noteSkippedKernels();
    noteSkippedLoops();
    countTemplates();
    return std::move(report_);
  }

private:
  /// Takes the headers that an answer covers off the list, and returns their paths.
  std::set<std::string> cover(Headers &left, const Answer &answer) {
    const FileRecord &includer = answer.report.files.front();
    std::set<std::string> covered;
    for (const std::string &file : answer.sources) {
      if (left.erase(file) == 0)
        continue;
      report_.files.push_back({file, includer.status,
                               includer.status == FileStatus::Analyzed
                                   ? ""
                                   : text("it was read through {0}, where {1}",
                                          nameSome(includer.path), includer.reason)});
      covered.insert(file);
    }
    return covered;
  }

  IncluderIndex &indexOf(const Database &database) {
    if (!byDatabase_.contains(&database))
      byDatabase_.try_emplace(
          &database, llvm::to_vector_of<CompileCommand>(llvm::make_second_range(database.commands)),
          includers_);
    return byDatabase_.at(&database);
  }

  IncluderIndex &indexOfSiblings(const CompileCommand &header) {
    const std::pair key(llvm::sys::path::parent_path(header.file).str(), header.arguments);
    if (!byFolder_.contains(key))
      byFolder_.try_emplace(key, siblingsOf(header), includers_);
    return byFolder_.at(key);
  }

  void askIncluders(Headers &left) {
    std::vector<Request> requests;
    for (const auto &[file, header] : left) {
      const CompileCommand *includer =
          header->database ? indexOf(*header->database).find(file) : nullptr;
      if (!includer && header->alone.command.writtenFor.empty())
        includer = indexOfSiblings(header->alone.command).find(file);
      if (includer)
        flagsFor_[header] = *includer;
      if (includer && asked_.insert(includer->file).second) {
        requests.push_back(header->alone);
        requests.back().command = *includer;
      }
    }
    for (Answer &answer : pool_.askAll(requests)) {
      const std::set<std::string> covered = cover(left, answer);
      answer.report.files.clear();
      answer.report.keepPlaces([&](const Location &where) { return covered.contains(where.file); });
      if (!covered.empty())
        report_.append(std::move(answer.report));
    }
  }

  /// Whether a header has a loop or a kernel, by its text, of which there is no verdict yet.
  [[nodiscard]] bool hasUnjudgedCode(const std::string &header) const {
    std::set<unsigned> judged;
    const auto take = [&](const Location &where, bool analyzed) {
      if (analyzed && where.file == header)
        judged.insert(where.line);
    };
    for (const LoopRecord &loop : report_.loops)
      take(loop.where, loop.analyzed);
    for (const SiteRecord &loop : report_.kernelLoops)
      take(loop.where, loop.reason.empty());
    for (const KernelRecord &kernel : report_.kernels)
      take(kernel.where, kernel.block.has_value());
    return llvm::any_of(scanLoopsAndKernels(contentsOf(header, {})),
                        [&](const WrittenCode &code) { return !judged.contains(code.line); });
  }

  /// Another includer may define other macros, or instantiate other templates.
  void askOtherIncluders(const Headers &headers) {
    std::vector<Request> requests;
    std::set<std::string> wanted;
    for (const auto &[file, header] : headers) {
      if (!header->database || !flagsFor_.contains(header) || !hasUnjudgedCode(file))
        continue;
      wanted.insert(file);
      for (const CompileCommand *command : indexOf(*header->database).all(file))
        if (asked_.insert(command->file).second) {
          requests.push_back(header->alone);
          requests.back().command = *command;
        }
    }
    for (Answer &answer : pool_.askAll(requests)) {
      answer.report.files.clear();
      answer.report.keepPlaces([&](const Location &where) { return wanted.contains(where.file); });
      report_.append(std::move(answer.report));
    }
  }

  void askAlone(const Headers &left) {
    std::vector<Request> requests;
    std::vector<std::string> unused;
    for (const auto &[file, header] : left) {
      Request request = header->alone;
      if (const auto includer = flagsFor_.find(header); includer != flagsFor_.end())
        request.command = {includer->second.directory, file, includer->second.arguments,
                           includer->second.file};
      if (header->incidental && !header->alone.command.writtenFor.empty())
        unused.push_back(file);
      else
        requests.push_back(std::move(request));
    }
    if (!unused.empty())
      report_.notices.push_back(
          text("not analyzed, because no analyzed file has {0} as a header of its own: {1}",
               unused.size() == 1 ? "it" : "them", nameSome(unused)));
    for (Answer &answer : pool_.askAll(requests))
      report_.append(std::move(answer.report));
  }

  /// A file of which no kernel could be analyzed is not clean.
  void noteSkippedKernels() {
    std::set<std::string> withResults;
    std::map<std::string, std::vector<std::string>> skipped;
    for (const KernelRecord &kernel : report_.kernels) {
      if (kernel.block)
        withResults.insert(kernel.where.file);
      else if (kernel.reason.is(Reason::NeverInstantiated))
        skipped[kernel.where.file].push_back(quote(kernel.name));
    }
    for (const auto &[file, names] : skipped) {
      const std::string reason =
          text(names.size() == 1
                   ? "the kernel template {0} is never instantiated, and was not analyzed"
                   : "the kernel templates {0} are never instantiated, and were not analyzed",
               listed(names));
      const auto record =
          llvm::find_if(report_.files, [&](const FileRecord &f) { return f.path == file; });
      if (record != report_.files.end() && record->status == FileStatus::Analyzed &&
          !withResults.contains(file))
        *record = {file, FileStatus::Partial, reason};
    }
  }

  /// Nor is a file whose loops all stand in templates that nothing instantiates.
  void noteSkippedLoops() {
    std::set<std::string> skipped;
    for (const LoopRecord &loop : report_.loops)
      if (loop.reason.is(Reason::NeverInstantiated))
        skipped.insert(loop.where.file);
    for (const LoopRecord &loop : report_.loops)
      if (loop.analyzed)
        skipped.erase(loop.where.file);
    for (const KernelRecord &kernel : report_.kernels)
      skipped.erase(kernel.where.file);
    for (FileRecord &file : report_.files)
      if (file.status == FileStatus::Analyzed && skipped.contains(file.path))
        file = {file.path, FileStatus::Partial,
                "its loops are in templates that are never instantiated, and were not analyzed"};
  }

  void countTemplates() {
    std::set<std::string> files;
    std::vector<std::string> counts;
    const auto count = [&](llvm::StringRef noun, const auto &...lists) {
      double number = 0;
      const auto take = [&](const auto &record) {
        if (!record.reason.is(Reason::NeverInstantiated))
          return;
        ++number;
        files.insert(record.where.file);
      };
      (llvm::for_each(lists, take), ...);
      if (number > 0)
        counts.push_back(counted(number, noun));
    };
    count("kernel", report_.kernels);
    count("loop", report_.loops, report_.kernelLoops);
    if (!counts.empty())
      report_.notices.push_back(text("not analyzed, in templates that are never instantiated: {0} "
                                     "in {1}; 'lanelint report' lists them",
                                     listed(counts), nameSome(llvm::to_vector(files))));
  }

  const Plan &plan_;
  Pool &pool_;
  Report report_;
  std::set<std::string> asked_;
  std::map<const HeaderJob *, CompileCommand> flagsFor_;
  Includers includers_;
  std::map<const Database *, IncluderIndex> byDatabase_;
  /// By folder and flags.
  std::map<std::pair<std::string, Arguments>, IncluderIndex> byFolder_;
};

} // namespace

Report carryOut(const Plan &plan, Pool &pool) { return Run(plan, pool).carryOut(); }

} // namespace lanelint
