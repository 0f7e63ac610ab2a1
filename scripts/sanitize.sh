#!/bin/sh
# Builds the runtime and its tests with ASan and UBSan, then with TSan, and runs them.
set -eu

for kinds in address,undefined thread; do
  folder=$1/sanitize-${kinds%,*}
  cmake -G Ninja -B "$folder" --log-level=ERROR -DHEDDLE_SANITIZE=$kinds \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  cmake --build "$folder" --parallel "$(nproc)"
  # The tests read stderr, expect status 1, and handle their own faults.
  rm -f "$folder"/report.*
  options="log_path=$folder/report exitcode=66 handle_segv=0 use_sigaltstack=0 allocator_may_return_null=1"
  if ! ASAN_OPTIONS=$options UBSAN_OPTIONS=$options TSAN_OPTIONS="$options halt_on_error=1" \
    "$folder/bin/heddle-runtime-tests" --gtest_brief=1; then
    cat "$folder"/report.*
    exit 1
  fi
done
