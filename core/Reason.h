// Why a loop is not vectorized, or why a loop, a launch or a kernel was not judged.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <string>

namespace lanelint {

class Reason {
public:
  /// The reasons that code acts on. Any other is only a sentence for the reader.
  enum Kind : std::uint8_t {
    NeverInstantiated,
    ProducesNoCode,
    BecameLibraryCall,
    TurnedOff,
    NoArrayWalk,
    Other,
  };

  Reason(Kind kind) : kind_(kind), sentence_(kSentences[kind]) {}
  Reason(std::string sentence = "") : sentence_(std::move(sentence)) {}
  Reason(const char *sentence) : sentence_(sentence) {}

  /// From the JSON format, which has the sentence alone.
  static Reason parse(llvm::StringRef sentence) {
    const auto *found = llvm::find(kSentences, sentence);
    return found == std::end(kSentences) ? Reason(sentence.str())
                                         : Reason(static_cast<Kind>(found - kSentences));
  }

  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  [[nodiscard]] bool empty() const { return sentence_.empty(); }
  [[nodiscard]] const std::string &sentence() const { return sentence_; }

private:
  static constexpr llvm::StringRef kSentences[Other] = {
      "the template is never instantiated", "it never repeats, or nothing in this file runs it",
      "it became a library call, such as memcpy or memset", "vectorization is turned off for it",
      "it does not step through an array"};

  Kind kind_ = Other;
  std::string sentence_;
};

} // namespace lanelint
