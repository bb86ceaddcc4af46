#!/bin/bash
# Usage: gcc.sh VERSION
# A major version, such as 12, is Debian's compiler. One with a dot, such as 9.4, is conda-forge's.
set -euo pipefail

if [[ $1 == *.* ]]; then
    /opt/rattler/bin/python /setup/conda_install.py /opt/gcc "gxx_impl_linux-64=$1"
    # It must use the system's linker, headers and C library, as the dependencies did.
    rm -r /opt/gcc/x86_64-conda-linux-gnu/sysroot
    compiler="/opt/gcc/bin/x86_64-conda-linux-gnu-gcc --sysroot=/ -B/usr/bin -B/usr/lib/x86_64-linux-gnu"
    compiler+=" -L/usr/lib/x86_64-linux-gnu -idirafter /usr/include/x86_64-linux-gnu"
else
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "g++-$1"
    apt-get clean
    compiler=/usr/bin/gcc-$1
fi

mkdir /opt/compilers
printf '#!/bin/sh\nexec ccache %s "$@"\n' "$compiler" >/opt/compilers/x86_64-gcc
chmod +x /opt/compilers/x86_64-gcc
ln -s /opt/compilers/x86_64-gcc /usr/local/bin/gcc
