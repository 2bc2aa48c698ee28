#!/usr/bin/env bash
# Builds packages from the files of the checkout as they are now. Usage: package.sh FOLDER debian|conda
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
packages=$1
work=$packages/work-$2
source=$work/vast
version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build")

copy_source() {
  rm -rf "$work"
  mkdir -p "$source"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar --create --directory "$root" --null --files-from - --ignore-failed-read | tar --extract --directory "$source"
}

build_debian() {
  cd "$source"
  cp -r packaging/debian .
  cp LICENSE debian/copyright
  printf 'vast (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' "$version" \
    "$(sed -n 's/^Maintainer: //p' debian/control)" "$(date --rfc-email)" >debian/changelog
  # The packages are for the system's Python, whichever comes first on PATH.
  PATH=/usr/sbin:/usr/bin:/sbin:/bin dpkg-buildpackage --build=binary --no-sign
  mv ../*.deb "$packages"
}

# This also installs the package in a new environment, and runs the recipe's test there.
build_conda() {
  VAST_VERSION=$version VAST_SOURCE=$source rattler-build build --channel conda-forge \
    --recipe "$root/packaging/conda/recipe.yaml" --output-dir "$work/output"
  mv "$work"/output/*/vast-*.conda "$packages"
}

copy_source
"build_$2"
rm -rf "$work"
