// CMake needs a source file in the target that owns a precompiled header.
