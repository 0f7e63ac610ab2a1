#!/bin/sh
# Prints the flags that give Clang GCC's standard library, which it may not find by itself.
printf -- '-nostdinc++ '
g++ -E -v -x c++ /dev/null 2>&1 | sed -n 's|^ \(/.*/c++.*\)$|-isystem \1|p' | grep -v cc1plus | tr '\n' ' '
