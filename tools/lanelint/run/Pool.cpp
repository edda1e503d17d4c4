#include "tools/lanelint/run/Pool.h"

#include "core/Text.h"
#include "tools/lanelint/output/Annotations.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace lanelint {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace {

/// A terminal's line is redrawn often; a log gets a new line now and then.
Clock::duration progressInterval() { return llvm::errs().is_displayed() ? 200ms : 10s; }

constexpr llvm::StringLiteral kClearLine = "\r\033[K";

/// Whether two commands differ in no more than the files that they read and write.
bool areAlike(const CompileCommand &a, const CompileCommand &b) {
  const auto first = expectedToOptional(interpret(a));
  const auto second = expectedToOptional(interpret(b));
  return first && second && a.directory == b.directory && first->language == second->language &&
         first->clangFlags == second->clangFlags && first->gpus == second->gpus;
}

} // namespace

Pool::Pool(const std::string &program, const Options &options)
    : program_(program), options_(options),
      nextProgress_(Clock::now() + std::max<Clock::duration>(1s, progressInterval())) {
  constexpr unsigned kMostWorkers = 1024;
  if (llvm::sys::fs::is_regular_file(options.output))
    output_ = options.output;
  if (!options.noCache)
    cache_ = std::make_unique<Cache>(options.cacheFolder, program);
  const unsigned count =
      options.jobs != 0 ? options.jobs : llvm::hardware_concurrency().compute_thread_count();
  for (unsigned index = 0; index < std::min(count, kMostWorkers); ++index)
    workers_.emplace_back(std::vector<std::string>{program, kWorkerFlag.str()});
}

void Pool::showProgress(size_t done, size_t total, llvm::StringRef file) {
  nextProgress_ = Clock::now() + progressInterval();
  const std::string line = withoutCommands(text("lanelint: {0} of {1} done, analyzing {2}", done,
                                                counted(static_cast<double>(total), "file"),
                                                llvm::sys::path::filename(file)));
  lineShown_ = llvm::errs().is_displayed();
  llvm::errs() << (lineShown_ ? kClearLine.str() + line : line + "\n");
}

void Pool::useBuffers(Buffers buffers) {
  const Buffers old = buffers_.value_or(Buffers());
  const auto differs = [&](const std::string &file) {
    return old.contains(file) != buffers.contains(file) ||
           (old.contains(file) && old.at(file) != buffers.at(file));
  };
  // A file that failed does not tell what it read.
  std::erase_if(answers_, [&](const auto &entry) {
    return entry.second.sources.empty() || llvm::any_of(entry.second.sources, differs);
  });
  buffers_ = std::move(buffers);
}

Pool::Tally Pool::tally() const {
  Tally counts;
  const auto isShown = [](const Finding &finding) { return finding.level != Level::Note; };
  for (const auto &[request, answer] : answers_)
    counts[request] = {
        answer.report.files.front(),
        static_cast<size_t>(llvm::count_if(answer.report.findings, isShown)),
        static_cast<size_t>(llvm::count_if(answer.report.kernels,
                                           std::mem_fn(&KernelRecord::exceedsDefaultShared))),
        answer.interrupted};
  return counts;
}

Answer Pool::ask(WorkerClient &worker, const Request &request, const Request *later,
                 std::unique_lock<std::mutex> &lock) {
  const std::string key = buffers_ ? encode(request) : "";
  if (const auto known = answers_.find(key); known != answers_.end())
    return known->second;
  Request edited = request;
  // Another source file's text would only spoil the parsed headers that the worker keeps.
  for (const auto &[file, contents] : buffers_.value_or(Buffers()))
    if (file == request.command.file || reads_[key].empty() ||
        llvm::is_contained(reads_[key], file))
      edited.buffers[file] = contents;
  lock.unlock();
  const auto analyze = [&] {
    edited.othersFollow = later && areAlike(request.command, later->command);
    return worker.ask(edited);
  };
  Answer answer = cache_ ? cache_->answer(edited, analyze) : analyze();
  const bool readOutput = !output_.empty() && llvm::any_of(answer.inputs, [&](const auto &input) {
    return input.second != kAbsent && llvm::sys::fs::equivalent(input.first, output_);
  });
  answer.inputs.clear();
  lock.lock();
  hasReadOutput_ |= readOutput;
  if (edited.buffers.empty())
    history_.push_back({request, answer.sources, !answer.report.findings.empty()});
  if (buffers_) {
    reads_[key] = answer.sources;
    answers_[key] = answer;
  }
  return answer;
}

std::vector<Answer> Pool::askAll(llvm::ArrayRef<Request> requests) {
  std::vector<Answer> answers(requests.size());
  std::mutex mutex;
  std::condition_variable finished;
  size_t next = 0;
  std::set<size_t> running;
  const auto work = [&](WorkerClient &worker) {
    std::unique_lock lock(mutex);
    while (next < requests.size()) {
      const size_t index = next++;
      running.insert(index);
      const size_t later = index + workers_.size();
      answers[index] =
          ask(worker, requests[index], later < requests.size() ? &requests[later] : nullptr, lock);
      running.erase(index);
    }
    finished.notify_one();
  };
  std::vector<std::jthread> threads;
  for (size_t index = 0; index < std::min(workers_.size(), requests.size()); ++index)
    threads.emplace_back(work, std::ref(workers_[index]));

  std::unique_lock lock(mutex);
  while (!finished.wait_until(lock, nextProgress_,
                              [&] { return next == requests.size() && running.empty(); }))
    showProgress(next - running.size(), requests.size(),
                 requests[running.empty() ? next : *running.begin()].command.file);
  lock.unlock();
  threads.clear();
  if (std::exchange(lineShown_, false))
    llvm::errs() << kClearLine;
  return answers;
}

} // namespace lanelint
