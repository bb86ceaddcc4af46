#!/bin/bash
# Usage: bazel.sh VERSION
set -euo pipefail

/opt/rattler/bin/python /setup/conda_install.py /opt/bazel "bazel==$1"

# Bazel takes any earlier date on these files for a corrupt installation.
find /opt/bazel/share/bazel/install -type f -exec touch -d '+10 years' {} +

# /opt/bazel/bin stays off the PATH: its protoc would hide the one that fits Debian's protobuf.
cat >/usr/local/bin/bazel <<'WRAPPER'
#!/bin/sh
export JAVA_HOME=/opt/bazel/lib/jvm
exec /opt/bazel/bin/bazel-real --output_user_root=/opt/bazel/share/bazel "$@"
WRAPPER
chmod +x /usr/local/bin/bazel
