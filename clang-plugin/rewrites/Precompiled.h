#pragma once

#include "clang-plugin/Precompiled.h"
#include "clang-plugin/ast/Arithmetic.h"
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Dependences.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/Spelling.h"
#include "core/Text.h"
