# Builds selective TensorFlow Lite libraries for Linux, with no network. See docs/tflite.md.
# Layers go from what all cells share to what few do. The target `builtin` is quicker to make, and builds no Flex.
FROM debian:trixie AS sources

COPY setup/libraries.sh /setup/
RUN bash /setup/libraries.sh

ARG TF=2.14.1
COPY setup/sources.sh /setup/
RUN bash /setup/sources.sh "$TF"
COPY setup/conda_install.py /setup/

FROM sources AS builtin

ARG BAZEL=6.5.0
COPY setup/bazel.sh /setup/
RUN bash /setup/bazel.sh "$BAZEL"

ARG GCC=12
COPY setup/gcc.sh /setup/
RUN bash /setup/gcc.sh "$GCC"

ARG ARCH=x86_64
COPY setup/target.sh /setup/
RUN bash /setup/target.sh "$ARCH" "$GCC"

COPY ccache.conf /etc/
COPY workspace /opt/tensorflow/
COPY recipe /opt/recipe/
COPY bin /usr/local/bin/
WORKDIR /work

FROM sources AS flex-sources

ARG TF=2.14.1
COPY setup/wheel.sh /setup/
RUN bash /setup/wheel.sh "$TF"
COPY setup/flex.sh /setup/
RUN bash /setup/flex.sh
COPY flex-repositories /opt/flex/

FROM builtin AS flex

COPY --from=flex-sources /opt/wheel /opt/wheel/
COPY --from=flex-sources /opt/flex /opt/flex/
