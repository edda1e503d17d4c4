// Two of Ascend C's keywords each mean two things, which a macro cannot. The second meaning gets a
// name of the same length, so lines and columns stay valid.
#pragma once

#include <string>

namespace lanelint {

void respellAscendKeywords(std::string &source);

} // namespace lanelint
