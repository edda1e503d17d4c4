// Runs the engine beside clangd. An analysis starts with the edit, and clangd's check waits for it
// only as long as that holds up nothing. An answer that comes later has the file checked again,
// as does the whole answer that follows a draft. A newer text cancels the analysis of an older one.
#pragma once

#include "clang-plugin/client/Workers.h"
#include "tools/lanelint-clangd/Commands.h"
#include "tools/lanelint-clangd/Connection.h"

#include <chrono>
#include <condition_variable>

namespace lanelint {

/// Any thread may call it. Files go by their canonical paths, except in `edit`.
class Analyses {
public:
  explicit Analyses(Connection &connection) : connection_(connection) {}

  /// The editor has opened or changed the file that it calls `name`.
  void edit(const std::string &name, llvm::StringRef contents);
  void close(const std::string &file);

  /// Records how an open file is compiled. Returns a text that changes whenever the file needs
  /// checking again although it is the same.
  std::string describe(const std::string &file, Subject subject);

  /// Takes a request that was made from clangd's compiler. If the engine is late, the answer holds
  /// the earlier findings on the lines that did not change.
  Answer ask(Request request);

private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::string file;
    Request request;
    bool throughIncluder = false;
    /// Equal for equal requests.
    std::uint64_t key = 0;
    unsigned saves = 0;
    std::optional<Answer> answer;
    /// clangd has been given that answer.
    bool shown = false;
    /// When the files that were read had last changed.
    std::string stamps;
  };

  struct Document {
    std::string name;
    std::string contents;
    Subject subject;
    /// The job for the newest text, and the last one that got a whole answer.
    std::shared_ptr<Job> wanted;
    std::shared_ptr<Job> answered;
    Clock::duration lastTook{};
    /// The key of the request that clangd last went without an answer to.
    std::optional<std::uint64_t> owed;
    unsigned refreshes = 0;
  };

  // All but `run` and `consult` expect the mutex to be held.
  Document *find(const std::string &file);
  [[nodiscard]] bool isCurrent(const Job &job) const;
  [[nodiscard]] bool mayStart(const Job &job) const;
  [[nodiscard]] bool isWanted(const Job &job);
  void want(Document &document, std::shared_ptr<Job> job);
  void run(const std::shared_ptr<Job> &job);
  /// Asks a worker, and hands the answer to clangd. Returns whether that was a draft.
  bool consult(const std::shared_ptr<Job> &job, Scope scope);

  Connection &connection_;
  Workers workers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Document> documents_;
  std::vector<const Job *> running_;
};

} // namespace lanelint
