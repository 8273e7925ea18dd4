# What `cmake --install` installs. The component `worker` is all that a live grid needs, and `tools`
# adds the simulator, the planners and the policy interface. Each is one Debian package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(source "${PROJECT_SOURCE_DIR}")
set(made "${CMAKE_CURRENT_BINARY_DIR}")
set(man1 "${CMAKE_INSTALL_MANDIR}/man1")
set(data "${CMAKE_INSTALL_DATADIR}")

add_custom_command(OUTPUT gridq.1.gz
  COMMAND "${source}/packaging/make-manual" $<TARGET_FILE:gridq> > gridq.1
  COMMAND gzip -9nf gridq.1
  DEPENDS gridq gridq-plan gridq-sim make-manual manual.1.in
  VERBATIM)
add_custom_command(OUTPUT changelog.gz
  COMMAND gzip -9nc "${source}/packaging/debian/changelog" > changelog.gz
  DEPENDS debian/changelog
  VERBATIM)
add_custom_target(installables ALL DEPENDS gridq.1.gz changelog.gz)

# Only for the archive, since not every system has the static C library.
add_executable(gridq-launcher EXCLUDE_FROM_ALL launcher.cpp)
target_link_options(gridq-launcher PRIVATE -static -Wl,--gc-sections)
set_target_properties(gridq-launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${made}" UNITY_BUILD OFF)

# The build folder gets them where an installation has them, so that `gridq slurm-path` holds in both.
set(slurm "${PROJECT_BINARY_DIR}/share/gridq/slurm")
configure_file(gridq-slurm "${slurm}/gridq-slurm" COPYONLY)
foreach(command sacct sacctmgr sbatch scancel scontrol sinfo squeue srun)
  file(CREATE_LINK gridq-slurm "${slurm}/${command}" SYMBOLIC)
endforeach()

install(TARGETS gridq COMPONENT worker)
install(DIRECTORY "${slurm}" DESTINATION share/gridq USE_SOURCE_PERMISSIONS COMPONENT worker)
install(DIRECTORY "${source}/python/gridq" DESTINATION lib/python3/dist-packages COMPONENT worker
  PATTERN __pycache__ EXCLUDE)
install(FILES "${made}/gridq.1.gz" DESTINATION "${man1}" COMPONENT worker)
install(FILES completion.bash RENAME gridq
  DESTINATION "${data}/bash-completion/completions" COMPONENT worker)
install(FILES systemd/gridq-agent@.service systemd/gridq-joined@.service
  DESTINATION lib/systemd/system COMPONENT worker)
install(DIRECTORY "${source}/configs" DESTINATION "${data}/gridq" COMPONENT worker
  PATTERN "*.keys" EXCLUDE)

install(TARGETS gridq-plan gridq-sim COMPONENT tools)
foreach(program gridq-plan gridq-sim)
  file(CREATE_LINK gridq.1.gz "${made}/${program}.1.gz" SYMBOLIC)
  install(FILES "${made}/${program}.1.gz" DESTINATION "${man1}" COMPONENT tools)
endforeach()
install(DIRECTORY "${source}/examples" DESTINATION "${data}/gridq" COMPONENT tools
  PATTERN build EXCLUDE)
install(FILES "${source}/README.md" DESTINATION "${data}/doc/gridq" COMPONENT tools)
install(DIRECTORY "${source}/docs" DESTINATION "${data}/doc/gridq" COMPONENT tools)

# A library is built against the header alone, so the package suits any architecture.
install(TARGETS gridq_policy EXPORT gridq FILE_SET HEADERS COMPONENT tools)
install(EXPORT gridq NAMESPACE gridq:: FILE gridq-config.cmake
  DESTINATION "${data}/cmake/gridq" COMPONENT tools)
write_basic_package_version_file(gridq-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${made}/gridq-config-version.cmake"
  DESTINATION "${data}/cmake/gridq" COMPONENT tools)

function(install_notices component package)
  set(folder "${data}/doc/${package}")
  install(FILES "${source}/LICENSE" RENAME copyright DESTINATION "${folder}" COMPONENT ${component})
  install(FILES "${made}/changelog.gz" DESTINATION "${folder}" COMPONENT ${component})
endfunction()
install_notices(worker gridq-worker)
install_notices(tools gridq)

include(debian/Packages.cmake)
