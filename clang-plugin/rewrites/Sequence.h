// Joins two rewrites into one fix, the second of which was made for the result of the first.
//
// Each is legal by itself, judged on the AST of the text that it edits. So a sequence needs no
// proof of its own, and has the worse of the two grades.
#pragma once

#include "clang-plugin/rewrites/Candidate.h"
#include "clang-plugin/rewrites/EditedText.h"

#include <memory>

namespace lanelint {

/// `between` has the edits of `first`, and perhaps others. `found` is what was found in it. Empty
/// if `second` does not take up the work of `first`, or touches one of those other edits.
std::optional<Candidate> inSequence(const Candidate &first, const Candidate &second,
                                    const EditedText &between, std::shared_ptr<const Report> found);

} // namespace lanelint
