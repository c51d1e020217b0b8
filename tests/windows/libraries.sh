#!/usr/bin/env bash
# libraries.sh PREFIX: builds jansson and nanopb for MinGW, for which Debian packages neither, from
# Debian's sources. apt gets lists of its own for that, so the system's stay as they are.
set -euo pipefail
prefix=$(realpath -m "$1")
toolchain=$(realpath "$(dirname "$0")/../../cmake/mingw-w64.cmake")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p lists/partial sources cache
for file in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
  [[ -f $file ]] || continue
  sed -E 's/^Types: .*/Types: deb-src/; /^deb-src /d; s/^deb /deb-src /' "$file" >"sources/${file##*/}"
done
apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
"${apt[@]}" update
"${apt[@]}" source jansson nanopb

build() {
  cmake -S "$1"-*/ -B "$1" -G Ninja --toolchain "$toolchain" -DCMAKE_BUILD_TYPE=Release "${@:2}"
  cmake --build "$1"
  cmake --install "$1" --prefix "$work/installed"
}
build jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON
# Its generator is not built, so any program can stand for protoc.
build nanopb -Dnanopb_BUILD_GENERATOR=OFF "-Dnanopb_PROTOC_PATH=$(type -P true)"

mkdir -p "$(dirname "$prefix")"
mv installed "$prefix"
