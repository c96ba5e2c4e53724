# The builder images: cpu, aarch64, cuda and rocm. docker/build makes the context and supplies the arguments.
#
# An argument that is not given takes its value from versions.env. sources/NAME/ holds a step's local archive, if any.
# No image sets LD_LIBRARY_PATH: a library found that way would hide the fact that a wheel lacks it.
ARG BASE_IMAGE

FROM ${BASE_IMAGE} AS system
ARG DNF_PACKAGES
ARG APT_PACKAGES
COPY versions.env /opt/builder/
COPY install/ /opt/builder/install/
RUN /opt/builder/install/system.sh

FROM system AS with-openblas
ARG JOBS
ARG OPENBLAS_VERSION
ARG OPENBLAS_REPOSITORY
ARG OPENBLAS_OPTIONS
RUN --mount=type=bind,source=sources/openblas,target=/mnt /opt/builder/install/openblas.sh $(find /mnt -type f)
# With LD_RUN_PATH the linker records the folder in each binary, where repair finds it and then removes it.
ENV OpenBLAS_HOME=/opt/OpenBLAS CPATH=/opt/OpenBLAS/include LIBRARY_PATH=/opt/OpenBLAS/lib \
    LD_RUN_PATH=/opt/OpenBLAS/lib

# On x86-64 this stage adds nothing, so that one cuda stage serves both architectures.
FROM system AS acl
ARG JOBS
ARG ACL_VERSION
ARG ACL_REPOSITORY
ARG ACL_OPTIONS
ARG SCONS_VERSION
RUN --mount=type=bind,source=sources/acl,target=/mnt \
    mkdir /acl && if [ "$(uname -m)" = aarch64 ]; then /opt/builder/install/acl.sh $(find /mnt -type f); fi

FROM with-openblas AS cpu
RUN --mount=type=bind,source=sources/truewheel,target=/mnt /opt/builder/install/truewheel.sh /mnt/*
ENV GPU_ARCH_TYPE=cpu
RUN truewheel profile check pytorch-cpu

FROM with-openblas AS aarch64
COPY --from=acl /acl/ /acl/
RUN --mount=type=bind,source=sources/truewheel,target=/mnt /opt/builder/install/truewheel.sh /mnt/*
ENV GPU_ARCH_TYPE=cpu-aarch64 ACL_ROOT_DIR=/acl
RUN truewheel profile check pytorch-cpu

FROM system AS cuda
COPY --from=acl /acl/ /acl/
ARG CUDA_VERSION
ARG CUDNN_VERSION
ARG CUDA_REPOSITORY
RUN --mount=type=bind,source=sources/cuda,target=/mnt /opt/builder/install/cuda.sh $(find /mnt -type f)
ARG JOBS
ARG NCCL_VERSION
ARG NCCL_REPOSITORY
ARG NCCL_OPTIONS
RUN --mount=type=bind,source=sources/nccl,target=/mnt /opt/builder/install/nccl.sh $(find /mnt -type f)
RUN --mount=type=bind,source=sources/truewheel,target=/mnt /opt/builder/install/truewheel.sh /mnt/*
ENV GPU_ARCH_TYPE=cuda GPU_ARCH_VERSION=${CUDA_VERSION} USE_CUDA=1 USE_SYSTEM_NCCL=1 ACL_ROOT_DIR=/acl \
    CUDA_HOME=/usr/local/cuda PATH=/usr/local/cuda/bin:${PATH}
RUN truewheel profile check pytorch-cuda

FROM with-openblas AS rocm
ARG ROCM_VERSION
ARG ROCM_REPOSITORY
RUN --mount=type=bind,source=sources/rocm,target=/mnt /opt/builder/install/rocm.sh $(find /mnt -type f)
ARG JOBS
ARG PYTORCH_ROCM_ARCH
ARG MAGMA_VERSION
ARG MAGMA_REPOSITORY
ARG MAGMA_OPTIONS
RUN --mount=type=bind,source=sources/magma,target=/mnt /opt/builder/install/magma.sh $(find /mnt -type f)
RUN --mount=type=bind,source=sources/truewheel,target=/mnt /opt/builder/install/truewheel.sh /mnt/*
ENV GPU_ARCH_TYPE=rocm GPU_ARCH_VERSION=${ROCM_VERSION} PYTORCH_ROCM_ARCH=${PYTORCH_ROCM_ARCH} ROCM_HOME=/opt/rocm \
    MAGMA_HOME=/opt/rocm/magma PATH=/opt/rocm/bin:${PATH}
RUN truewheel profile check pytorch-rocm
