# Loads built libraries, runs models on them, and compares with LiteRT. See docs/tflite.md.
FROM debian:trixie AS runner
ARG ARCH=x86_64
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    $([ "$ARCH" = x86_64 ] && echo gcc libc6-dev || echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
COPY runner.c /
RUN "$ARCH-linux-gnu-gcc" -O1 -Wall -Werror -o /runner /runner.c

FROM debian:trixie
COPY setup.sh /
RUN bash /setup.sh litert
ARG ARCH=x86_64
RUN bash /setup.sh "$ARCH"
COPY --from=runner /runner /opt/runner
COPY bin /usr/local/bin/
WORKDIR /work
