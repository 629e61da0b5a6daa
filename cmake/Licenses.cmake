# The licences of all that the command and the library link, which packages must carry.

include("${CMAKE_CURRENT_LIST_DIR}/LicenseTexts.cmake")

warplog_license(antlr4 PACKAGES antlr-cpp-runtime libantlr4-runtime-dev)
warplog_license(cli11 PACKAGES libcli11-dev)
warplog_license(flatcc FILES "${WARPLOG_FLATCC_SOURCE}/NOTICE" APACHE)
warplog_license(fmt PACKAGES libfmt-dev)
warplog_license(libbsd PACKAGES libbsd-dev libbsd0)
warplog_license(libedit PACKAGES libedit-dev libedit2)
warplog_license(libffi PACKAGES libffi-dev)
warplog_license(libmd PACKAGES libmd-dev libmd0)
warplog_license(libstdc++ PACKAGES libstdc++6)
warplog_license(mcpp PACKAGES libmcpp-dev libmcpp0)
warplog_license(nanoarrow HEADER "${WARPLOG_NANOARROW_SOURCE}/nanoarrow/nanoarrow.h" APACHE)
warplog_license(ncurses PACKAGES libncurses-dev libtinfo6)
warplog_license(nlohmann_json PACKAGES nlohmann-json3-dev)
warplog_license(re2 PACKAGES libre2-dev)
warplog_license(sqlite PACKAGES libsqlite3-dev libsqlite3-0)
warplog_license(taskflow PACKAGES libtaskflow-cpp-dev)
warplog_license(zlib PACKAGES zlib1g-dev)
if(abseil_archives)
  warplog_license(abseil PACKAGES libabsl-dev "libabsl2*" APACHE)
endif()

if(WARPLOG_WITH_CUDA)
  block()
    # NVIDIA's installer, its Debian and RPM packages and its wheels each keep the agreement in another place.
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
    set(wheel nvidia_cuda_runtime-*.dist-info/licenses/*)
    warplog_license(cuda-runtime
      FILES "${toolkit}/EULA.txt" "${toolkit}/LICENSE" "${toolkit}/*/${wheel}" "${toolkit}/../../${wheel}"
      PACKAGES cuda-cudart-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR} nvidia-cuda-dev)

    function(header_license name header)
      find_file(path "${header}" HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_CACHE)
      warplog_license(${name} HEADER "${path}" ${ARGN})
    endfunction()
    header_license(cub cub/device/device_merge_sort.cuh)
    header_license(libcudacxx cuda/atomic APACHE)
    header_license(nvtx nvtx3/nvToolsExt.h APACHE)
    header_license(thrust thrust/version.h APACHE)
  endblock()
endif()
