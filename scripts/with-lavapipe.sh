#!/bin/sh
# Runs a command with conda-forge's lavapipe as the only Vulkan driver, under the validation layer.
# Unlike Debian 12's, it has cooperative matrices. The first use installs it in build/lavapipe.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

export LAVAPIPE_PREFIX="$root/build/lavapipe"
share=$LAVAPIPE_PREFIX/share/vulkan
if ! [ -d "$share" ]; then
  micromamba create -y -q -p "$LAVAPIPE_PREFIX" -c conda-forge \
    mesa-lavapipe vulkan-validation-layers spirv-tools
  # The loader would find the system's layer by that name.
  sed -i "s|\"libVkLayer|\"$LAVAPIPE_PREFIX/lib/libVkLayer|" "$share"/explicit_layer.d/*.json
  mkdir "$LAVAPIPE_PREFIX/tools"
  ln -s "$LAVAPIPE_PREFIX"/bin/spirv-* "$LAVAPIPE_PREFIX/tools"
fi

export PATH="$LAVAPIPE_PREFIX/tools:$PATH"
VK_ICD_FILENAMES=$share/icd.d/lvp_icd.$(uname -m).json
export VK_ICD_FILENAMES VK_LAYER_PATH="$share/explicit_layer.d"
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
export VK_LAYER_SETTINGS_PATH="$root/test/vk_layer_settings.txt"
exec "$@"
