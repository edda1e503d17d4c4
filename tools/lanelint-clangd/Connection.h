// Stands between the editor and clangd, to see whether the editor waits and to ask for diagnostics.
#pragma once

#include <llvm/Support/JSON.h>

#include <atomic>
#include <map>
#include <mutex>

namespace lanelint {

/// Has the layout of clangd's class of that name, whose header is not installed.
class Transport {
public:
  using Value = llvm::json::Value;

  class Handler {
  public:
    virtual ~Handler() = default;
    virtual bool onNotify(llvm::StringRef method, Value parameters) = 0;
    virtual bool onCall(llvm::StringRef method, Value parameters, Value id) = 0;
    virtual bool onReply(Value id, llvm::Expected<Value> result) = 0;
  };

  virtual ~Transport() = default;
  virtual void notify(llvm::StringRef method, Value parameters) = 0;
  virtual void call(llvm::StringRef method, Value parameters, Value id) = 0;
  virtual void reply(Value id, llvm::Expected<Value> result) = 0;
  virtual llvm::Error loop(Handler &handler) = 0;
};

class Connection {
public:
  std::unique_ptr<Transport> watch(std::unique_ptr<Transport> transport);

  [[nodiscard]] bool hasEditor() const { return hasEditor_; }
  /// Whether the editor has asked for something, such as a hover, and has no reply yet.
  [[nodiscard]] bool editorWaits() const { return unanswered_ > 0; }
  /// How often the editor has told of files that changed on disk.
  [[nodiscard]] unsigned saves() const { return saves_; }

  /// Tells clangd of an edit that changes nothing, so that it looks at the file's command again.
  /// `fromScratch` has it parse the headers too, whatever the command. Any thread may call it.
  void touch(const std::string &file, bool fromScratch);

  /// Between these two, requests for code actions wait, unless the text changes. A draft has no
  /// fixes.
  void holdCodeActions() { ++holds_; }
  void releaseCodeActions();

  /// These two are called while clangd handles a message.
  void noteVersion(const std::string &file, llvm::StringRef version);
  void forget(const std::string &file) { versions_.erase(file); }

private:
  class Watcher;

  void forwardCodeActions();

  /// clangd handles one message at a time. It guards the three members that follow.
  std::mutex turn_;
  Transport::Handler *clangd_ = nullptr;
  std::map<std::string, std::optional<std::int64_t>> versions_;
  /// The parameters and the id of each request that waits.
  std::vector<std::pair<llvm::json::Value, llvm::json::Value>> codeActions_;
  std::atomic<int> holds_ = 0;
  std::atomic<bool> hasEditor_ = false;
  std::atomic<int> unanswered_ = 0;
  std::atomic<unsigned> saves_ = 0;
};

} // namespace lanelint
