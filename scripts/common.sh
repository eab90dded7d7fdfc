# shellcheck shell=bash
# shellcheck disable=SC2034  # the scripts that source this use its variables
# What the other scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build pkg-config libavformat-dev libavcodec-dev libavutil-dev libswscale-dev
  libopencv-dev libopencv-contrib-dev libopenblas-pthread-dev liblapacke-dev libtbb-dev libcli11-dev
  nlohmann-json3-dev libfmt-dev zlib1g-dev)

# Installs those of the named Debian packages that are missing, and says which.
need() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; make sure that these are installed: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# build PRESET [CMAKE_OPTION...] configures and builds one of the presets in CMakePresets.json.
build() {
  (cd "$root" && cmake --preset "$@" --log-level=WARNING >/dev/null && cmake --build --preset "$1" -j "$(nproc)")
}
