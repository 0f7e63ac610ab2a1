# What `cmake --install` and CPack's Debian package hold. The wheel has the
# components `library` and `python`.

install(TARGETS libheddle EXPORT Heddle DESTINATION lib COMPONENT library)
install(TARGETS heddle_runtime DESTINATION lib COMPONENT library)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/heddle DESTINATION lib COMPONENT library)
install(FILES include/heddle/heddle.h DESTINATION include/heddle COMPONENT library)
install(FILES LICENSE NOTICE DESTINATION share/doc/heddle COMPONENT library)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Heddle NAMESPACE Heddle:: FILE HeddleConfig.cmake
  DESTINATION lib/cmake/Heddle COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/HeddleConfigVersion.cmake
  DESTINATION lib/cmake/Heddle COMPONENT library)

install(TARGETS heddle heddle-opt DESTINATION bin COMPONENT tools)
install(TARGETS heddle_plugin DESTINATION lib COMPONENT tools)
install(FILES ${PROJECT_BINARY_DIR}/tools/completion.bash RENAME heddle
  DESTINATION share/bash-completion/completions COMPONENT tools)
install(FILES ${PROJECT_BINARY_DIR}/tools/completion.fish RENAME heddle.fish
  DESTINATION share/fish/vendor_completions.d COMPONENT tools)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libgcc-s1, libzstd1, zlib1g")
# Only heddle-opt and the plugin need MLIR.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mlir-22-tools, libvulkan1, mpi-default-bin")
include(CPack)
