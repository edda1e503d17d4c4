# shellcheck shell=bash
# Sourced by the other scripts, to which it gives `require`. The tools are Debian's packages if they
# are installed or can be, and else conda-forge's, in an environment that needs no root.
# LANELINT_TOOLCHAIN=apt or conda chooses.

declare -A apt_packages=(
  [build]="clang-22 lld-22 llvm-22-dev libclang-22-dev libclang-cpp22-dev libyaml-cpp-dev
    libgtest-dev libgmock-dev zlib1g-dev libzstd-dev cmake ninja-build ccache g++"
  [test]="make patch git python3 neovim clang-tidy-22 llvm-22 libclang-rt-22-dev zsh fish groff-base"
  # The tests that need these are left out without them. LLVM 14 is a wrong version for the plugins.
  [extras]="distcc chromium clang-14 clang-tidy-14 qemu-user libstdc++-12-dev-arm64-cross dpkg-dev file"
  [lint]="clang-format-22 clang-tidy-22 shellcheck flake8 mypy"
  [sanitizers]="libclang-rt-22-dev"
)
declare -A conda_packages=(
  [build]="clangxx=22.1 clangdev=22.1 llvmdev=22.1 lld=22.1 libstdcxx-devel_linux-64=14
    libgcc-devel_linux-64=14 sysroot_linux-64=2.28 yaml-cpp gtest gmock zlib zstd libxml2-devel
    cmake ninja ccache"
  [test]="make patch git python nvim zsh fish groff gxx=14"
  [lint]="shellcheck flake8 mypy"
)
conda_environment=${XDG_DATA_HOME:-$HOME/.local/share}/lanelint/llvm-22

missing_debs() {
  local package
  for package in ${apt_packages[$1]}; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
  done
}

# A password is asked for only on a terminal, and only of someone who may use sudo.
can_be_root() {
  [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null ||
    { [ -t 0 ] && command -v sudo >/dev/null && id -nG | grep -qwE 'sudo|admin|wheel'; }
}

apt_get() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -qq --no-install-recommends "$@" >&2
}

# Installs a group of Debian's packages, or sets `obstacle` and fails.
install_debs() {
  local missing=() package
  obstacle="this system has no apt"
  command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 1
  mapfile -t missing < <(missing_debs "$1")
  [ ${#missing[@]} -gt 0 ] || return 0
  obstacle="it takes root to run: apt-get install ${missing[*]}"
  can_be_root || return 1
  # One unreachable third-party source should not stop the installation.
  apt_get update || true
  for package in "${missing[@]}"; do
    obstacle="apt has no $package"
    [ -n "$(apt-cache madison "$package")" ] || return 1
  done
  echo "Installing ${missing[*]}" >&2
  obstacle="apt-get failed"
  apt_get install "${missing[@]}"
}

# Prints the path of micromamba, mamba or conda.
find_conda() {
  type -P micromamba || type -P mamba || type -P conda || type -P "${MAMBA_EXE:-${CONDA_EXE:-}}"
}

install_conda_packages() {
  local packages=() program action=install stamp=$conda_environment/lanelint-$1
  read -r -d '' -a packages <<<"${conda_packages[$1]:-}" || true
  [ ${#packages[@]} -gt 0 ] && [ "$(cat "$stamp" 2>/dev/null)" != "${packages[*]}" ] || return 0
  if ! program=$(find_conda); then
    echo "LLVM 22 is missing: ${obstacle:-conda was chosen}, and there is no micromamba, mamba or conda." >&2
    echo "Put one of those on the PATH; it needs no root. It will take these from conda-forge: ${packages[*]}" >&2
    exit 2
  fi
  [ -d "$conda_environment/conda-meta" ] || action=create
  echo "Installing from conda-forge into $conda_environment: ${packages[*]}" >&2
  # What the build was made with must stay as it is.
  # shellcheck disable=SC2086
  "$program" $action -q -y -p "$conda_environment" --override-channels -c conda-forge \
    ${conda_packages[build]} "${packages[@]}" >&2 || exit 2
  echo "${packages[*]}" >"$stamp"
}

# Installs what is missing of the named groups, and puts it on the PATH.
require() {
  local group
  if [ -z "${LANELINT_TOOLCHAIN:-}" ]; then
    LANELINT_TOOLCHAIN=conda
    if [ ! -f "$conda_environment/lanelint-build" ] || [ -z "$(missing_debs build)" ]; then
      ! install_debs build || LANELINT_TOOLCHAIN=apt
    fi
  fi
  export LANELINT_TOOLCHAIN
  for group in build "$@"; do
    case $LANELINT_TOOLCHAIN in
    conda) install_conda_packages "$group" ;;
    apt)
      if ! install_debs "$group" && [ "$group" != extras ]; then
        echo "Some tools are missing: $obstacle. LANELINT_TOOLCHAIN=conda takes all from conda-forge." >&2
        exit 2
      fi
      ;;
    *)
      echo "LANELINT_TOOLCHAIN is apt or conda, not '$LANELINT_TOOLCHAIN'." >&2
      exit 2
      ;;
    esac
  done
  if [ "$LANELINT_TOOLCHAIN" = conda ] && [[ $PATH != "$conda_environment/bin:"* ]]; then
    export PATH=$conda_environment/bin:$PATH CMAKE_PREFIX_PATH=$conda_environment
  fi
}
