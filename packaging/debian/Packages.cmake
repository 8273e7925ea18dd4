set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gridq authors <maintainer@gridq.invalid>"
  CACHE STRING "The Maintainer of the Debian packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs commands on mixed machines to meet their deadlines")
# Whatever the builder's umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_WORKER_PACKAGE_NAME gridq-worker)
set(CPACK_DEBIAN_WORKER_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_WORKER_PACKAGE_SUGGESTS "gridq, podman, slurm-client")
set(CPACK_DEBIAN_WORKER_PACKAGE_RECOMMENDS python3-cloudpickle)
set(CPACK_DEBIAN_WORKER_PACKAGE_CONTROL_EXTRA
  "${CMAKE_CURRENT_LIST_DIR}/postinst" "${CMAKE_CURRENT_LIST_DIR}/prerm")
set(CPACK_DEBIAN_WORKER_DESCRIPTION
"This is all that a host of a live grid needs: the broker, router and resource
agents, their systemd units, and the commands that submit and watch jobs.")

set(CPACK_DEBIAN_TOOLS_PACKAGE_NAME gridq)
set(CPACK_DEBIAN_TOOLS_PACKAGE_DEPENDS "gridq-worker (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_TOOLS_DESCRIPTION
"This adds to gridq-worker the simulator, the planners for services and batches,
the manual, and the C++ interface for policies of your own.")

include(CPack)
