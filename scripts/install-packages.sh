#!/bin/sh
# Installs the Debian packages that a job needs and the machine lacks.
set -eu

case ${1-} in
build)
  packages='libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22
    liblld-22-dev ninja-build ccache python3-dev python3-venv
    libboost-context-dev libgtest-dev libsleef-dev
    libvulkan-dev libvulkan-volk-dev libzstd-dev zlib1g-dev'
  ;;
test)
  packages='mesa-vulkan-drivers mpich openmpi-bin rocm-device-libs spirv-tools
    vulkan-validationlayers'
  ;;
lint) packages='clang-format-22 clang-tidy-22 git ocl-icd-opencl-dev' ;;
fuzz) packages='libclang-rt-22-dev' ;;
bench) packages='g++ ocl-icd-opencl-dev oclgrind python3-matplotlib' ;;
*)
  echo "usage: $0 build|test|lint|fuzz|bench" >&2
  exit 2
  ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here: see 'With your own MLIR' in docs/installing.md." >&2
  exit 1
fi

missing=
for package in $packages; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing$missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # The list is meant to be split.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
