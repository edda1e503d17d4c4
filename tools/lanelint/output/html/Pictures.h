// Inline SVG of lanes to banks, lanes to sectors, and the masks of a branch.
#pragma once

#include "core/Picture.h"

#include <llvm/ADT/StringMap.h>

#include <string>

namespace lanelint::html {

/// Holds each distinct drawing once, however many figures show it.
class Pictures {
public:
  /// A figure with a caption and a text alternative; empty if there is nothing to draw.
  std::string figure(const Picture &picture, llvm::StringRef title);

  /// The element that the figures refer to. It belongs anywhere in the same page.
  [[nodiscard]] std::string definitions() const;

private:
  llvm::StringMap<size_t> numbers_;
  std::string groups_;
};

} // namespace lanelint::html
