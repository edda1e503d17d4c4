#include "tools/lanelint-clangd/Analyses.h"

#include "core/Paths.h"
#include "core/Text.h"
#include "tools/lanelint-clangd/CarryOver.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <thread>

namespace lanelint {

using llvm::StringRef;
using namespace std::chrono_literals;

namespace {

/// How long a check waits while the editor waits for something too, and while it does not.
constexpr auto kShortWait = 300ms;
constexpr auto kLongWait = 10s;
/// How often a waiting thread looks at the clock and at the editor.
constexpr auto kGlance = 50ms;
/// After this, and twice the file's usual time, an analysis no longer holds back a newer one.
constexpr auto kSuspectAfter = 5s;
constexpr unsigned kTimeoutSeconds = 60;
/// Each has a worker of some hundred megabytes.
constexpr size_t kMostAnalyses = 4;
constexpr size_t kMostAnalysesOfAFile = 2;

std::string stampsOf(llvm::ArrayRef<std::string> files, StringRef except) {
  std::string stamps;
  for (const std::string &file : files)
    if (llvm::sys::fs::file_status status; file != except && !llvm::sys::fs::status(file, status))
      stamps += text("{0} ", status.getLastModificationTime().time_since_epoch().count());
  return stamps;
}

/// A header is judged alone if its includer does not compile, or turns out to skip it.
Answer judge(Workers &workers, const Request &request, bool throughIncluder) {
  if (!throughIncluder)
    return workers.ask(request);
  const std::string &header = request.command.file;
  Request includer = request;
  includer.command.file = std::exchange(includer.command.writtenFor, "");
  Answer answer = workers.ask(includer);
  if (!llvm::is_contained(answer.sources, header))
    return workers.ask(request);
  answer.report.keepPlaces([&](const Location &where) { return where.file == header; });
  return answer;
}

} // namespace

Analyses::Document *Analyses::find(const std::string &file) {
  const auto found = documents_.find(file);
  return found == documents_.end() ? nullptr : &found->second;
}

void Analyses::edit(const std::string &name, StringRef contents) {
  const std::string file = canonicalPath(name);
  const std::scoped_lock lock(mutex_);
  Document &document = documents_[file];
  document.name = name;
  if (document.contents == contents)
    return;
  document.contents = contents;
  // The check will most likely ask the same as last time, about the new text.
  if (const Job *last = document.wanted.get()) {
    const auto job = std::make_shared<Job>(Job{file, last->request, last->throughIncluder});
    job->request.buffers[file] = contents;
    job->key = llvm::xxh3_64bits(encode(job->request));
    want(document, job);
  }
}

void Analyses::close(const std::string &file) {
  const std::scoped_lock lock(mutex_);
  documents_.erase(file);
  changed_.notify_all();
}

std::string Analyses::describe(const std::string &file, Subject subject) {
  const std::scoped_lock lock(mutex_);
  Document *document = find(file);
  if (!document)
    return "";
  document->subject = std::move(subject);
  // clangd does not know that a header's findings depend on its includer.
  return text(" {0} {1}", document->refreshes,
              document->subject.throughIncluder ? connection_.saves() : 0);
}

bool Analyses::isCurrent(const Job &job) const {
  if (!job.answer)
    return true;
  // A failure names no sources, so any file may have been the cause.
  return job.answer->sources.empty() || job.throughIncluder
             ? job.saves == connection_.saves()
             : job.stamps == stampsOf(job.answer->sources, job.file);
}

bool Analyses::mayStart(const Job &job, const Document &document) const {
  const auto suspect =
      Clock::now() - std::max<Clock::duration>(kSuspectAfter, 2 * document.lastTook);
  size_t overtaken = 0;
  for (const Job *other : running_)
    if (other->file == job.file &&
        (other->started > suspect || ++overtaken == kMostAnalysesOfAFile))
      return false;
  return running_.size() < kMostAnalyses;
}

void Analyses::want(Document &document, std::shared_ptr<Job> job) {
  job->saves = connection_.saves();
  document.wanted = job;
  changed_.notify_all();
  std::thread([this, job = std::move(job)] { run(job); }).detach();
}

void Analyses::run(const std::shared_ptr<Job> &job) {
  std::unique_lock lock(mutex_);
  for (;; changed_.wait_for(lock, kGlance)) {
    const Document *document = find(job->file);
    if (!document || document->wanted != job)
      return;
    if (mayStart(*job, *document))
      break;
  }
  job->started = Clock::now();
  running_.push_back(job.get());
  lock.unlock();
  Answer answer = judge(workers_, job->request, job->throughIncluder);
  std::string stamps = stampsOf(answer.sources, job->file);
  lock.lock();
  std::erase(running_, job.get());
  job->answer = std::move(answer);
  job->stamps = std::move(stamps);
  changed_.notify_all();

  Document *document = find(job->file);
  if (!document)
    return;
  if (job->answer->report.files.front().status != FileStatus::Failed &&
      (!document->answered || document->answered->started < job->started)) {
    document->answered = job;
    document->lastTook = Clock::now() - job->started;
  }
  if (document->wanted != job || document->owed != job->key)
    return;
  document->owed.reset();
  ++document->refreshes;
  const std::string name = document->name;
  // Such a header may get its command from another file, which hides the mark of `describe`.
  const bool fromScratch = !sourceLanguage(name) && !document->subject.throughIncluder;
  lock.unlock();
  connection_.touch(name, fromScratch);
}

Answer Analyses::ask(Request request) {
  const std::string file = request.command.file;
  const std::string contents = request.buffers[file];
  if (request.settings.timeoutSeconds == kDefaultTimeoutSeconds)
    request.settings.timeoutSeconds = kTimeoutSeconds;
  std::unique_lock lock(mutex_);
  Document *document = find(file);
  if (!document) {
    lock.unlock();
    // `clangd --check` has no editor. One that has closed the file needs no answer.
    return connection_.hasEditor() ? Answer{.report = {.files = {{file}}}} : workers_.ask(request);
  }
  if (!document->subject.command.arguments.empty()) {
    request.command = document->subject.command;
    request.fromFrontend = false;
  }
  const std::uint64_t key = llvm::xxh3_64bits(encode(request));
  if (document->contents == contents &&
      (!document->wanted || document->wanted->key != key || !isCurrent(*document->wanted)))
    want(*document, std::make_shared<Job>(
                        Job{file, std::move(request), document->subject.throughIncluder, key}));

  for (const auto since = Clock::now();
       document && document->wanted && document->wanted->key == key; document = find(file)) {
    if (document->wanted->answer)
      return *document->wanted->answer;
    if (Clock::now() - since > (connection_.editorWaits() ? kShortWait : kLongWait))
      break;
    changed_.wait_for(lock, kGlance);
  }
  Answer interim{.report = {.files = {{file}}}};
  if (!document)
    return interim;
  document->owed = key;
  if (const Job *last = document->answered.get())
    interim.report.findings =
        carryOver(last->answer->report.findings, file, last->request.buffers.at(file), contents);
  return interim;
}

} // namespace lanelint
