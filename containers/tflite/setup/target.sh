#!/bin/bash
# Usage: target.sh ARCH GCC_VERSION
# Adds what building for ARCH takes beyond the host's compiler.
set -euo pipefail

case $1 in
    x86_64) libraries=/usr/lib/x86_64-linux-gnu ;;
    aarch64)
        libraries=/opt/aarch64/usr/lib/aarch64-linux-gnu
        dpkg --add-architecture arm64
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "g++-$2-aarch64-linux-gnu"
        printf '#!/bin/sh\nexec ccache /usr/bin/aarch64-linux-gnu-gcc-%s "$@"\n' "$2" >/opt/compilers/aarch64-gcc
        chmod +x /opt/compilers/aarch64-gcc

        # Unpacked, not installed: installing them would remove their x86_64 twins.
        cd /var/cache/apt/archives/partial
        apt-get download {libabsl-dev,libabsl20240722,libcpuinfo-dev,libcpuinfo0,libfarmhash-dev,libfarmhash0}:arm64 \
            {libflatbuffers-dev,libflatbuffers23.5.26,libprotobuf-dev,libprotobuf-lite32t64}:arm64 \
            {libpthreadpool-dev,libpthreadpool0,libruy-dev}:arm64
        for package in *.deb; do dpkg -x "$package" /opt/aarch64; done
        apt-get clean
        ;;
    *)
        echo "This builder targets x86_64 and aarch64, not $1." >&2
        exit 1
        ;;
esac

# A linker script that stands for all of ruy's archives, in any order.
for folder in /usr/lib/x86_64-linux-gnu "$libraries"; do
    (cd "$folder" && echo "GROUP($(echo libruy_*.a))" >libruy.a)
done
echo "build --config=$1" >/etc/target.bazelrc
