#!/bin/bash
# Usage: setup.sh litert    the reference runtime
#        setup.sh ARCH      what a library built for ARCH needs to run here
set -euo pipefail

install() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
    apt-get clean
}

# Protobuf is installed, so a library that names it loads. One that forgot to name it doesn't.
libraries=(libabsl20240722 libcpuinfo0 libfarmhash0 libflatbuffers23.5.26 libprotobuf-lite32t64 libpthreadpool0)

case $1 in
    litert)
        install ca-certificates python3-venv
        python3 -m venv /opt/litert
        /opt/litert/bin/pip install --no-cache-dir ai-edge-litert==2.4.1
        exit
        ;;
    x86_64)
        install "${libraries[@]}"
        emulator=
        ;;
    aarch64)
        dpkg --add-architecture arm64
        install qemu-user "${libraries[@]/%/:arm64}"
        emulator=qemu-aarch64
        ;;
    *)
        echo "This image runs x86_64 and aarch64, not $1." >&2
        exit 1
        ;;
esac
printf '#!/bin/sh\nexec %s /opt/runner "$@"\n' "$emulator" >/usr/local/bin/tflite-runner
chmod +x /usr/local/bin/tflite-runner
