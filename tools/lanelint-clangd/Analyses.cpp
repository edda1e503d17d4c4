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
/// A cancelled analysis that has run for this long, and for twice the file's usual time, is hung.
constexpr auto kHungAfter = 5s;
/// After a draft, the whole analysis waits for such a pause in the typing.
constexpr auto kPause = 150ms;
constexpr unsigned kTimeoutSeconds = 60;
/// Each has a worker of some hundred megabytes.
constexpr size_t kMostAnalyses = 4;

std::string stampsOf(llvm::ArrayRef<std::string> files, StringRef except) {
  std::string stamps;
  for (const std::string &file : files)
    if (llvm::sys::fs::file_status status; file != except && !llvm::sys::fs::status(file, status))
      stamps += text("{0} ", status.getLastModificationTime().time_since_epoch().count());
  return stamps;
}

/// A header is judged alone if its includer does not compile, or turns out to skip it.
Answer judge(Workers &workers, const Request &request, bool throughIncluder, AskInterest interest) {
  if (!throughIncluder)
    return workers.ask(request, interest);
  const std::string &header = request.command.file;
  Request includer = request;
  includer.command.file = std::exchange(includer.command.writtenFor, "");
  Answer answer = workers.ask(includer, interest);
  if (!llvm::is_contained(answer.sources, header))
    return interest() == Interest::Wanted ? workers.ask(request, interest) : answer;
  answer.report.keepPlaces([&](const Location &where) { return where.file == header; });
  return answer;
}

std::string findingsOf(const Answer &answer) {
  return encode(Answer{.report = {.findings = answer.report.findings}});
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

bool Analyses::mayStart(const Job &job) const {
  return running_.size() < kMostAnalyses &&
         llvm::none_of(running_, [&](const Job *other) { return other->file == job.file; });
}

bool Analyses::isWanted(const Job &job) {
  const Document *document = find(job.file);
  return document && document->wanted.get() == &job;
}

void Analyses::want(Document &document, std::shared_ptr<Job> job) {
  job->saves = connection_.saves();
  document.wanted = job;
  changed_.notify_all();
  std::thread([this, job = std::move(job)] { run(job); }).detach();
}

void Analyses::run(const std::shared_ptr<Job> &job) {
  if (!consult(job, job->throughIncluder ? Scope::Whole : Scope::DraftIfPossible))
    return;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kPause, [&] { return !isWanted(*job) || connection_.editorWaits(); });
  lock.unlock();
  consult(job, Scope::Whole);
  connection_.releaseCodeActions();
}

bool Analyses::consult(const std::shared_ptr<Job> &job, Scope scope) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !isWanted(*job) || mayStart(*job); });
  if (!isWanted(*job))
    return false;
  Request request = job->request;
  // A draft tells of one function, and the others keep the findings of the last whole answer.
  const std::shared_ptr<const Job> last = find(job->file)->answered;
  request.scope = last ? scope : Scope::Whole;
  const auto started = Clock::now();
  const auto hung = started + std::max<Clock::duration>(kHungAfter, 2 * find(job->file)->lastTook);
  running_.push_back(job.get());
  lock.unlock();
  Answer answer = judge(workers_, request, job->throughIncluder, [&] {
    const std::scoped_lock brief(mutex_);
    if (isWanted(*job))
      return Interest::Wanted;
    return Clock::now() < hung ? Interest::Cancelled : Interest::Abandoned;
  });
  std::string stamps = stampsOf(answer.sources, job->file);
  lock.lock();
  std::erase(running_, job.get());
  changed_.notify_all();
  if (!isWanted(*job))
    return false;

  Document &document = *find(job->file);
  const auto drafted = answer.draftedLines;
  if (drafted) {
    for (Finding &finding : carryOver(last->answer->report.findings, job->file,
                                      last->request.buffers.at(job->file), document.contents))
      if (finding.where.line < drafted->first || finding.where.line > drafted->second)
        answer.report.findings.push_back(std::move(finding));
    connection_.holdCodeActions();
  } else if (answer.report.files.front().status != FileStatus::Failed) {
    document.answered = job;
    document.lastTook = Clock::now() - started;
  }
  const bool isNews =
      job->shown ? findingsOf(*job->answer) != findingsOf(answer) : document.owed == job->key;
  job->answer = std::move(answer);
  job->stamps = std::move(stamps);
  if (isNews) {
    document.owed.reset();
    ++document.refreshes;
    const std::string name = document.name;
    // Such a header may get its command from another file, which hides the mark of `describe`.
    const bool fromScratch = !sourceLanguage(name) && !document.subject.throughIncluder;
    lock.unlock();
    connection_.touch(name, fromScratch);
  }
  return drafted.has_value();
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
    if (Job &job = *document->wanted; job.answer) {
      job.shown = true;
      return *job.answer;
    }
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
