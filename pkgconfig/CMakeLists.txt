# What `cmake --install` gives. Every path in it is relative, so an installed tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Sets `variable` to the way from one installed folder to another, each named as in GNUInstallDirs.
function(tenon_relative variable from to)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${to} BASE_DIRECTORY "${CMAKE_INSTALL_FULL_${from}}"
    OUTPUT_VARIABLE way)
  set(${variable} "${way}" PARENT_SCOPE)
endfunction()
tenon_relative(bin_to_lib BINDIR LIBDIR)
tenon_relative(lib_to_include LIBDIR INCLUDEDIR)
tenon_relative(lib_to_data LIBDIR DATADIR)

set_target_properties(tenon_library tenon_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET tenon_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_property(TARGET tenon_library PROPERTY EXPORT_NAME tenon)
install(TARGETS tenon_library EXPORT tenon INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS tenon_program)
install(FILES ../include/tenon.h TYPE INCLUDE)

get_directory_property(private_libraries DIRECTORY ../lib DEFINITION private_libraries)
configure_file(tenon.pc.in tenon.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tenon.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tenon)
write_basic_package_version_file(tenonConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tenon NAMESPACE tenon:: FILE tenonTargets.cmake DESTINATION ${package})
install(FILES cmake/tenonConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/tenonConfigVersion.cmake
  DESTINATION ${package})

# The bindings are installed as source: what their compilers make suits one compiler version only.
install(DIRECTORY ../bindings/c ../bindings/fortran ../bindings/julia ../bindings/rust
  DESTINATION ${CMAKE_INSTALL_DATADIR}/tenon REGEX "/bindings/[a-z]+/(tests?|target)$" EXCLUDE)
install(DIRECTORY ../docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The man page is made of the program's own help, so the program must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/tenon.1)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -D PROGRAM=$<TARGET_FILE:tenon_program> -D PAGE=${page}
      -D VERSION=${PROJECT_VERSION} -P ${CMAKE_CURRENT_SOURCE_DIR}/man/write.cmake
    DEPENDS tenon_program man/write.cmake man/tenon.1.in VERBATIM)
  add_custom_target(tenon_man ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
