# Installs the project's tools and libraries into .deps/. ./dev sources this file, and CMake runs it for a build that
# ./dev did not start, such as pip's.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
tools=$deps/env/bin
venv=$deps/python

# conda-forge has no serd, and none of the others as a static library.
missing_system_libraries() {
  command -v pkg-config >/dev/null || echo pkg-config
  [[ -f /usr/include/histedit.h ]] || echo libedit-dev
  [[ -f /usr/include/mcpp_lib.h ]] || echo libmcpp-dev
  [[ -f /usr/include/re2/re2.h ]] || echo libre2-dev
  [[ -f /usr/include/serd-0/serd/serd.h ]] || echo libserd-dev
  [[ -f /usr/include/sqlite3.h ]] || echo libsqlite3-dev
}

require_apt() {
  command -v apt-get >/dev/null && return
  echo "warplog: please install $*" >&2
  exit 1
}

install_system_packages() {
  local missing
  mapfile -t missing < <(missing_system_libraries)
  command -v g++ >/dev/null || missing+=(g++)
  # The system's, so that the mpirun on the path is the one that goes with it.
  [[ ${WARPLOG_WITH_MPI:-1} == 0 ]] || command -v mpicc >/dev/null || missing+=(libopenmpi-dev openmpi-bin)
  python3 -c 'import ensurepip, venv' 2>/dev/null || missing+=(python3-venv ca-certificates)
  ((${#missing[@]})) || return 0
  require_apt "${missing[@]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install --yes --no-install-recommends "${missing[@]}"
}

# once STAMP TEXT COMMAND...: runs the command, unless it last ran for the same text.
once() {
  local stamp=$deps/$1 text=$2
  mkdir -p "$deps"
  (
    flock 9
    [[ -f $stamp && $(<"$stamp") == "$text" ]] && exit
    "${@:3}"
    echo "$text" >"$stamp"
  ) 9>"$deps/lock" >&2
}

make_installer() {
  "${WARPLOG_PYTHON:-python3}" -m venv "$deps/installer"
  "$deps/installer/bin/pip" install --quiet --disable-pip-version-check py-rattler==0.30.0 unearth==0.19.0
}

# run_installer SCRIPT ARGUMENT...
run_installer() {
  make_installer
  "$deps/installer/bin/python" "$root/cmake/$1" "${@:2}"
}

# install_from_conda PACKAGES FOLDER
install_from_conda() {
  echo "warplog: installing packages from conda-forge into .deps/$2"
  run_installer install_dependencies.py <(echo "$1") "$deps/$2"
}

# install_pinned LIST FOLDER STAMP
install_pinned() {
  local packages
  packages=$(<"$root/cmake/$1")
  once "$3" "$packages" install_from_conda "$packages" "$2"
}

keep_licenses() {
  once licenses.txt "$(<"$deps/installed.txt")" "${WARPLOG_PYTHON:-python3}" "$root/cmake/keep_licenses.py" "$deps/env"
}

# Neither conda-forge nor Debian 12 has it, but the source archive of its Python package holds the C library.
install_nanoarrow() {
  local pin=(nanoarrow==0.9.0 1ce15bbed8532839347faa78824c5dbd3769bff60661003e34c6fba5dd881bd3)
  once nanoarrow.txt "${pin[*]}" run_installer unpack_source.py "${pin[@]}" "$deps/nanoarrow"
}

unpack_arrow() {
  echo "warplog: installing $1 into .deps/arrow"
  make_installer
  rm -rf "$deps/arrow"
  "$deps/installer/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile --only-binary :all: \
    --target "$deps/arrow" "$1"
}

# PyArrow's wheel holds Arrow's C++ libraries and their headers.
install_arrow() {
  local pin=pyarrow==27.0.0
  [[ ${WARPLOG_WITH_PARQUET:-1} == 0 ]] || once arrow.txt "$pin" unpack_arrow "$pin"
}

install_from_pip() {
  echo "warplog: installing $* into .deps/python"
  [[ -x $venv/bin/pip ]] || "$tools/python" -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# install_python_packages TABLE KEY: those of a list in pyproject.toml.
install_python_packages() {
  local read='import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)[sys.argv[1]][sys.argv[2]])' packages
  read -ra packages < <("$tools/python" -c "$read" "$1" "$2" <"$root/pyproject.toml")
  once "python-$2.txt" "${packages[*]}" install_from_pip "${packages[@]}"
}

install_dependencies() {
  install_system_packages
  install_pinned dependencies.txt env installed.txt
  keep_licenses
  install_nanoarrow
  install_arrow
  install_python_packages build-system requires
}

# With package lists of its own, apt needs no privileges and leaves the system as it is.
unpack_system_packages() {
  require_apt "$@"
  local state=$deps/apt archive
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  local apt=(apt-get --quiet=2 -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Debug::NoLocking=1
    -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@"
  for archive in "$state"/archives/*.deb; do dpkg-deb --extract "$archive" "$deps/system"; done
  rm -rf "$state"
}

# What a build needs, without privileges and without the linters.
install_for_build() {
  local missing packages
  mapfile -t missing < <(missing_system_libraries | grep -vx pkg-config)
  # A link such as libre2.so must find its library in the same folder, even if the system has that.
  local re2='?and(?name(^libre2-), ?reverse-depends(?exact-name(libre2-dev)))'
  ((${#missing[@]} == 0)) || once system.txt "${missing[*]}" unpack_system_packages "${missing[@]}" "$re2" libserd-0-0
  if ! cmp --silent "$root/cmake/dependencies.txt" "$deps/installed.txt"; then
    packages=$(sed '/^# Lint/,$d' "$root/cmake/dependencies.txt" && echo pkg-config==0.29.2)
    once installed.txt "$packages" install_from_conda "$packages" env
  fi
  keep_licenses
  install_nanoarrow
  install_arrow
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  set -euo pipefail
  install_for_build
fi
