#!/bin/bash
# Usage: sources.sh TF_VERSION
# Unpacks TensorFlow and its FFT library. Debian unstable's source archive is tried first, since
# it is reachable behind most firewalls. Unstable moves on, so upstream's release is the second origin.
set -euo pipefail

case $1 in
    2.14.1)
        debian_sha256=9dfff0627def4e999f66a80d0fb57fd0651d12d525dcd67d6c24f1e9bca72b93
        upstream_sha256=6b31ed347ed7a03c45b906aa41628ac91c3db7c84cb816971400d470e58ba494
        ;;
    *)
        echo "This builder has no source for TensorFlow $1. Add its checksums to setup/sources.sh." >&2
        exit 1
        ;;
esac
fft_sha256=5f4dabc2ae21e1f537425d58a49cdca1c49ea11db0d6271e2a4b27e9697548eb

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/lists/partial" "$scratch/files"
cd "$scratch/files"

# shellcheck disable=SC2016  # apt expands the format
archive=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: trixie' | sed -n 1p)
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb-src [check-valid-until=no signed-by=$keyring] $archive sid main" >"$scratch/sid.list"
sid=(-o "Dir::Etc::SourceList=$scratch/sid.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o APT::Sandbox::User=root)
apt-get "${sid[@]}" update || true

# Usage: unpack FOLDER DEBIAN_PACKAGE DEBIAN_SHA256 UPSTREAM_URL UPSTREAM_SHA256
unpack() {
    local file
    # Only the checksum decides: apt also fails over packaging files that are not needed.
    apt-get "${sid[@]}" source --download-only --tar-only "$2" || true
    file=$(find . -type f -exec sha256sum {} + | sed -n "s/^$3  //p")
    if [ -z "$file" ]; then
        echo "Debian no longer has this version of $2; taking upstream's release."
        file=$PWD/$2.tar.gz
        /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file "$4" "$file" "SHA256:$5"
    fi
    mkdir "$1"
    tar -xf "$file" -C "$1" --strip-components=1 --no-same-owner
}

unpack /opt/tensorflow tensorflow "$debian_sha256" \
    "https://github.com/tensorflow/tensorflow/archive/refs/tags/v$1.tar.gz" "$upstream_sha256"
unpack /opt/fft2d oourafft "$fft_sha256" \
    https://github.com/petewarden/OouraFFT/archive/v1.0.tar.gz "$fft_sha256"

# select-kernels reads models with the schema of this very version.
flatc --python -o /opt/schema /opt/tensorflow/tensorflow/lite/schema/schema.fbs

# The host tool behind gen_selected_ops depends on the whole runtime, and uses only its headers.
# Compiling the runtime a second time for it would be a quarter of the build.
sed -i -e '/name = "gen_op_registration",/,/^)/ {
    s|"//tensorflow/lite:framework"|"//matrix:framework_headers"|
    \|"//tensorflow/lite/core:framework"|d
}' /opt/tensorflow/tensorflow/lite/tools/BUILD
