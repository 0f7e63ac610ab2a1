# How the parts of Heddle that use MLIR are built.

list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
include(TableGen)

add_library(HeddleMLIR INTERFACE)
target_include_directories(HeddleMLIR INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(HeddleMLIR SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_definitions(HeddleMLIR INTERFACE HEDDLE_VERSION="${PROJECT_VERSION}")
target_compile_options(HeddleMLIR INTERFACE
  -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  # Without a time stamp, ccache can reuse the precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
  $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)

# Two ways to link MLIR. Loading the shared libraries takes longer than a whole
# cached run, so the heddle command takes the archives. Debian's CMake targets
# for those depend on the shared LLVM, hence the files themselves.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER archives EXCLUDE REGEX "Test[^/]*$|CAPI|BOLT")
find_package(ZLIB REQUIRED)
find_library(HEDDLE_ZSTD_LIBRARY zstd REQUIRED)
find_library(HEDDLE_LLD_ELF liblldELF.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(HEDDLE_LLD_COMMON liblldCommon.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
set(lld ${HEDDLE_LLD_ELF} ${HEDDLE_LLD_COMMON})

# For link-time optimisation, which Heddle never asks of it, lld refers to Polly
# and to every back end. These stand in for them, and save 50 MB.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused ${LLVM_NATIVE_ARCH} AMDGPU NVPTX SPIRV)
set(stubs "void _Z18getPollyPluginInfov(void) {}\n")
foreach(target ${unused})
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT unused-backends.c CONTENT "${stubs}")

add_library(HeddleStaticMLIR INTERFACE)
target_sources(HeddleStaticMLIR INTERFACE ${PROJECT_BINARY_DIR}/unused-backends.c)
target_link_libraries(HeddleStaticMLIR INTERFACE
  "$<LINK_GROUP:RESCAN,${lld};${archives}>" ZLIB::ZLIB ${HEDDLE_ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(HeddleStaticMLIR INTERFACE
  ${HEDDLE_SELF_CONTAINED} LINKER:--gc-sections,--as-needed)

add_library(HeddleSharedMLIR INTERFACE)
if(TARGET MLIR AND LLVM_LINK_LLVM_DYLIB)
  target_link_libraries(HeddleSharedMLIR INTERFACE ${lld} MLIR LLVM ${HEDDLE_ZSTD_LIBRARY} ZLIB::ZLIB)
else()
  target_link_libraries(HeddleSharedMLIR INTERFACE HeddleStaticMLIR)
endif()

# Parsing MLIR's dialect headers is most of the time that a file takes to build.
add_library(HeddlePrecompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
target_link_libraries(HeddlePrecompiled PRIVATE HeddleMLIR)
target_precompile_headers(HeddlePrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/include/heddle/Support/Upstream.h)

add_custom_target(HeddleGenerated)

# heddle_tablegen(FILE.td OUTPUT ARGUMENTS...)
function(heddle_tablegen source output)
  set(LLVM_TARGET_DEFINITIONS ${source})
  get_filename_component(folder ${CMAKE_CURRENT_BINARY_DIR}/${output} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  tablegen(MLIR ${output} ${ARGN} EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
  string(MAKE_C_IDENTIFIER ${output} target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(HeddleGenerated ${target})
endfunction()

# add_heddle_library(NAME SOURCES... [PRECOMPILED] [LINK LIBRARIES...])
function(add_heddle_library name)
  cmake_parse_arguments(ARG PRECOMPILED "" LINK ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK} HeddleMLIR)
  add_dependencies(${name} HeddleGenerated)
  if(ARG_PRECOMPILED)
    target_precompile_headers(${name} REUSE_FROM HeddlePrecompiled)
  endif()
endfunction()
