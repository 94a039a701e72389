# Installs the library, its one header, and what find_package(ugm) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/ugm)
set(version_file ${PROJECT_BINARY_DIR}/ugm-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)

install(TARGETS ugm_core EXPORT ugm-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/ TYPE INCLUDE)
install(EXPORT ugm-targets NAMESPACE ugm:: DESTINATION ${package})
install(FILES cmake/ugm-config.cmake ${version_file} DESTINATION ${package})
