#!/bin/bash
# Installs TensorFlow Lite's dependencies and the tools that every cell needs.
set -euo pipefail

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    bazel-skylib binutils ca-certificates ccache flatbuffers-compiler libabsl-dev libc6-dev \
    libcpuinfo-dev libeigen3-dev libfarmhash-dev libflatbuffers-dev libfp16-dev libgemmlowp-dev \
    libneon-2-sse-dev libprotobuf-dev libpthreadpool-dev libre2-dev libruy-dev protobuf-compiler \
    python3 python3-flatbuffers python3-venv xz-utils
apt-get clean

# TensorFlow includes this header as "include/cpuinfo.h".
mkdir /usr/include/include
ln -s ../cpuinfo.h /usr/include/include/

python3 -m venv /opt/rattler
/opt/rattler/bin/pip install --no-cache-dir 'py-rattler==0.30.*'
