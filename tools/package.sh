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
  try_debian
  mv ../*.deb "$packages"
}

# Installs them in a new root, with no compiler, no OpenCL and no NumPy, and shades a picture there both ways.
try_debian() {
  local script='import vast; picture = vast.astype(vast.load_image("hillshade.png"), vast.float32)
shade = vast.Graph.load("hillshade.json")(elevation=picture)["shade"]
assert vast.max(shade) == 1 and vast.all(shade == vast.load("shade.npy"))'
  local chosen=("$work"/{libvast-1.0-0,gir1.2-vast-1.0,python3-vast,vast}_*.deb)

  # shellcheck disable=SC2016
  SCRIPT=$script mmdebstrap --variant=apt "${chosen[@]/#/--include=}" --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount \
    --customize-hook="copy-in $source/docs/hillshade.png $source/examples/graphs/hillshade.json /" \
    --customize-hook='chroot "$1" vast run hillshade.json --in elevation=hillshade.png --out shade=shade.npy' \
    --customize-hook='chroot "$1" python3 -c "$SCRIPT"' bookworm /dev/null
}

# This also installs the package in a new environment, and runs the recipe's test there.
build_conda() {
  VAST_VERSION=$version VAST_SOURCE=$source rattler-build build --channel conda-forge \
    --recipe "$root/packaging/conda/recipe.yaml" --output-dir "$work/output"
  cp "$work"/output/*/vast-*.conda "$packages"
  # Only a channel lets conda find the package's dependencies.
  rm -rf "$packages/channel" "$work"/output/{bld,build_cache,src_cache,test}
  mv "$work/output" "$packages/channel"
}

copy_source
"build_$2"
rm -rf "$work"
