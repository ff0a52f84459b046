#!/usr/bin/env bash
# Builds the Debian packages of the last commit in FOLDER, and fails on a lintian error.
# Usage: build-debian.sh FOLDER
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
version=$(dpkg-parsechangelog --file "$root/pkgconfig/debian/changelog" --show-field Version)
version=${version%-*}
mkdir -p "${1:?give the folder to build in}"
cd "$1"
rm -rf "tenon-$version"

git -C "$root" archive --prefix "tenon-$version/" --format tar.gz HEAD >"tenon_$version.orig.tar.gz"
tar --extract --file "tenon_$version.orig.tar.gz"
cd "tenon-$version"
cp --recursive pkgconfig/debian debian
CMAKE_CXX_COMPILER_LAUNCHER=ccache dpkg-buildpackage --no-sign
lintian --allow-root --fail-on error ../tenon_"$version"-*.changes
