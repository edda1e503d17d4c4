# lanelint_enable(<target> [PASS_PLUGIN | LAUNCHER])
#
# Lints the C, C++, CUDA and HIP sources of a target whenever they are compiled. The Clang that lanelint
# was built for loads the compiler plugin, or with PASS_PLUGIN the pass plugin. Any other compiler,
# and with LAUNCHER every compiler, runs behind `lanelint launch`.
function(lanelint_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PASS_PLUGIN;LAUNCHER" "" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR (arg_PASS_PLUGIN AND arg_LAUNCHER))
    message(FATAL_ERROR
      "lanelint_enable takes one target, then PASS_PLUGIN or LAUNCHER, and not '${ARGN}'")
  endif()
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "lanelint_enable: '${target}' is not a target")
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  if(imported OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "lanelint_enable: '${target}' compiles nothing; name a target that does")
  endif()
  get_target_property(enabled ${target} lanelint_ENABLED)
  if(enabled)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY lanelint_ENABLED TRUE)
  foreach(part EXECUTABLE PLUGIN PASS_PLUGIN LLVM_VERSION_MAJOR)
    get_property(lanelint_${part} GLOBAL PROPERTY lanelint_${part})
  endforeach()

  foreach(language C CXX CUDA HIP)
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(compiler MATCHES "^MSVC" OR CMAKE_${language}_COMPILER_FRONTEND_VARIANT MATCHES "^MSVC$")
      message(WARNING "lanelint_enable: the ${language} sources of '${target}' are not linted, "
        "because lanelint does not read MSVC's flags")
    elseif(compiler MATCHES "^Clang ${lanelint_LLVM_VERSION_MAJOR}\\." AND NOT arg_LAUNCHER)
      if(arg_PASS_PLUGIN)
        # The other two keep source locations and names in the IR.
        set(flags "-fpass-plugin=${lanelint_PASS_PLUGIN}" -Rpass=lanelint -fno-discard-value-names)
      else()
        set(flags "-fplugin=${lanelint_PLUGIN}")
      endif()
      # First, so that a -Rpass of the target's own still counts.
      target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
    elseif(CMAKE_GENERATOR MATCHES "Make|Ninja")
      # This also serves a language that is enabled only later.
      get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
      set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
        "${lanelint_EXECUTABLE}" launch ${launcher})
    elseif(CMAKE_${language}_COMPILER_LOADED)
      message(WARNING "lanelint_enable: the ${language} sources of '${target}' are not linted, "
        "because the ${CMAKE_GENERATOR} generator runs no compiler launcher")
    endif()
  endforeach()
endfunction()
