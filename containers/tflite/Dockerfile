# Builds selective TensorFlow Lite libraries for Linux, with no network. See docs/tflite.md.
# Layers go from what all cells share to what few do.
FROM debian:trixie

COPY setup/libraries.sh /setup/
RUN bash /setup/libraries.sh

ARG TF=2.14.1
COPY setup/sources.sh /setup/
RUN bash /setup/sources.sh "$TF"

ARG BAZEL=6.5.0
COPY setup/conda_install.py setup/bazel.sh /setup/
RUN bash /setup/bazel.sh "$BAZEL"

ARG GCC=12
COPY setup/gcc.sh /setup/
RUN bash /setup/gcc.sh "$GCC"

ARG ARCH=x86_64
COPY setup/target.sh /setup/
RUN bash /setup/target.sh "$ARCH" "$GCC"

COPY ccache.conf /etc/
COPY workspace /opt/tensorflow/
COPY bin /usr/local/bin/
WORKDIR /work
