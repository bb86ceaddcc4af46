#!/bin/bash
# Lays out the Flex library's dependencies as Bazel repositories below /opt/flex.
# They are the upstream releases in Debian's source archive: its static archives can't go into a shared library.
set -euo pipefail

apt-get update
# shellcheck disable=SC2016  # apt expands the format
apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
    'Identifier: Packages' | sort -u >/etc/apt/sources.list.d/flex.list
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends nasm

third_party=/opt/tensorflow/third_party

# Usage: repository NAME DEBIAN_SOURCE FOLDER [BUILD_FILE_OF_TENSORFLOW]
repository() {
    cd "$(mktemp -d)"
    apt-get -o APT::Sandbox::User=root source --download-only --tar-only "$2"
    mkdir -p "/opt/flex/$1/$3"
    tar -xf ./*.orig.tar.?z -C "/opt/flex/$1/$3" --strip-components=1 --no-same-owner
    cd "/opt/flex/$1"
    find . \( -name 'BUILD' -o -name BUILD.bazel -o -name 'WORKSPACE*' \) -type f -delete
    [ -z "${4:-}" ] || cp "$third_party/$4" BUILD
}

repository com_google_absl abseil src
# One library stands for all of abseil's, under each name that TensorFlow uses.
grep -rhoP --include=BUILD --include='*.bzl' '@com_google_absl//\Kabsl/[\w/:]+' /opt/tensorflow/tensorflow |
    sed -E '/:/! s|[^/]+$|&:&|' | sort -u | while IFS=: read -r package name; do
    mkdir -p "$package"
    echo "alias(name = '$name', actual = '//:absl', visibility = ['//visibility:public'])" >>"$package/BUILD"
done
repository com_google_protobuf protobuf .
rm protobuf.bzl && cp $third_party/systemlibs/protobuf.bzl .
repository com_googlesource_code_re2 re2 .
repository double_conversion double-conversion .
repository nsync nsync .
repository farmhash_archive farmhash . farmhash/farmhash.BUILD
repository highwayhash highwayhash . highwayhash/highwayhash.BUILD
repository zlib zlib . zlib.BUILD
repository gif giflib . gif.BUILD
repository png libpng1.6 . png.BUILD
# The check is for the zlib that TensorFlow pins, and the file leaves out the code for NEON.
sed -i -e 's/VERNUM 0x12d0/VERNUM 0/' -e 's/^    includes = /    local_defines = ["PNG_ARM_NEON_OPT=0"],\n&/' BUILD
repository libjpeg_turbo libjpeg-turbo . jpeg/jpeg.BUILD
sed -i 's|@bazel_skylib//rules:expand_template|:expand_template|' BUILD
sed -i 's/@THREAD_LOCAL@/__thread/' jconfigint.h.in
repository icu icu icu4c icu/icu.BUILD
rm -r icu4c/source/{data,test} icu4c/testdata
# TensorFlow brings the converters' data, which is named for the release that it pins.
rm icu4c/source/stubdata/*.cpp
sed -i -e 's/^\(#define U_ICUDATA_NAME\) .*/\1 "icudt69l"/' -e 's/^\(#define U_ICUDATA_ENTRY_POINT\) .*/\1 icudt69l_dat/' \
    icu4c/source/common/unicode/utypes.h

# TensorFlow pins these two to commits that no archive has, and its wheel carries both.
headers=$(echo /opt/wheel/lib/python3.11/site-packages/tensorflow/include)
mkdir -p /opt/flex/{eigen_archive,io_bazel_rules_closure,ml_dtypes/include,nasm,snappy}
cp -r "$headers"/{Eigen,unsupported} /opt/flex/eigen_archive/
cp $third_party/eigen3/eigen_archive.BUILD /opt/flex/eigen_archive/BUILD
cp "$headers/include/float8.h" /opt/flex/ml_dtypes/include/
cp /usr/bin/nasm /opt/flex/nasm/

for folder in /opt/flex/*/; do
    touch "$folder/WORKSPACE"
    echo "common:flex --override_repository=$(basename "$folder")=$folder"
done >/opt/flex/bazelrc
# Each toolchain's image gets a copy of the wheel, and needs nothing more of these.
rm -r "$headers"
