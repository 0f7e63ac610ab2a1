#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS: runs each libFuzzer target for that long, under ASan and UBSan.
set -euo pipefail
build=$(realpath "$1")
seconds=$2
cd "$(dirname "$0")/../.."
llvm=/usr/lib/llvm-22
read -ra includes <<<"$(scripts/gcc-includes.sh)"

# The first argument is the target, and the rest are the sources under test.
fuzz() {
  local program=$build/fuzz/$1
  clang++-22 -std=c++23 -O1 -g -DNDEBUG -fno-exceptions "${includes[@]}" \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -Iinclude -Ilib -Iruntime/include -isystem $llvm/include "test/Fuzz/$1.cpp" "${@:2}" \
    "$(g++ -print-file-name=libstdc++.so)" -L$llvm/lib -lMLIR -lLLVM -L"$build/lib" -lheddle_runtime \
    -Wl,-rpath,"$llvm/lib:$build/lib" -o "$program"
  "$program" -max_total_time="$seconds" -max_len=4096 -timeout=10 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$program-" "$program.corpus"
}

mkdir -p "$build"/fuzz/{OldSpellings,Values}.corpus
cp test/Input/*.mlir "$build/fuzz/OldSpellings.corpus"
fuzz OldSpellings lib/Input/{Lexer,Nesting}.cpp lib/Input/Upgrade/*.cpp

echo '[[1, 2.5], [true, -0x3]]' >"$build/fuzz/Values.corpus/list"
"$build/bin/heddle" run test/Ship/Inputs/functions.mlir -e corner --arg random:2x3 \
  --save "$build/fuzz/Values.corpus"
fuzz Values lib/Driver/{Literals,Npy,Values}.cpp
