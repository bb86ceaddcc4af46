# Selective TensorFlow Lite builds for Linux, smoke-tested against LiteRT. See docs/tflite.md.
name: tflite-linux

params:
  models: models/*.tflite # yours: --set models=a.tflite,b.tflite
  samples: "" # optional NAME.npz files, with inputs, outputs and tolerances for NAME.tflite

axes:
  tf: [2.14.1]
  arch: [x86_64, aarch64]
  bazel: [6.5.0, 7.7.1]
  gcc: [9.4, 12]
  config: [default, monolithic]
  library: [builtin, jni] # the selective C library alone, or beside a JNI library that needs protobuf

exclude:
  - {arch: aarch64, gcc: 9.4} # Debian's cross compilers start at GCC 12

profiles:
  # Every pair of a Bazel, a GCC and a config, in four builds.
  default:
    - {arch: x86_64, bazel: 6.5.0, gcc: 9.4, config: default}
    - {arch: x86_64, bazel: 6.5.0, gcc: 12, config: monolithic}
    - {arch: x86_64, bazel: 7.7.1, gcc: 9.4, config: monolithic}
    - {arch: x86_64, bazel: 7.7.1, gcc: 12, config: default}
  full: all

x-builder: &builder
  image:
    build: ../containers/tflite
    args: {TF: "${{ tf }}", BAZEL: "${{ bazel }}", GCC: "${{ gcc }}", ARCH: "${{ arch }}"}
  requires: [x86_64]
  needs: []
  network: false
  caches: [ccache]
  versions:
    bazel: /opt/bazel/bin/bazel --version
    gcc: /opt/compilers/${{ arch }}-gcc --version
    tensorflow: awk '/define TF_(MAJOR|MINOR|PATCH)_VERSION/ {print $3}' /opt/tensorflow/tensorflow/core/public/version.h | paste -sd.

x-tester: &tester
  image: &test-image
    build: ../containers/tflite-smoke
    args: {ARCH: "${{ arch }}"}
  requires: [x86_64]
  network: false
  timeout: 10m
  versions:
    litert: /opt/litert/bin/pip list --format=freeze | grep litert
    qemu: test ${{ arch }} = x86_64 || qemu-${{ arch }} --version

x-models: &models {from: "${{ models }}", to: models}

# The quick steps come first, so that a bad model or a library that can't load shows within a minute.
steps:
  - name: reference
    <<: *tester
    inputs: [*models, {from: "${{ samples }}", to: samples}]
    run: |
      readarray -d '' models < <(find models -type f -print0 | sort -z)
      tflite-reference "${models[@]}"
    outputs: [reference.npz]

  - name: build-jni
    if: library == jni
    <<: *builder
    run: build-tflite jni ${{ config }}
    outputs: [libtensorflowlite_protobuf_jni.so]
    timeout: 10m
    resources: {cpus: 1, memory: 2G}

  - name: inspect-jni
    if: library == jni
    uses: inspect
    with: {artifact: libtensorflowlite_protobuf_jni.so}
    image: *test-image
    requires: [x86_64]
    needs: [build-jni]
    continue: true # so that the cell shows the real load beside the prediction

  - name: load-jni
    if: library == jni
    <<: *tester
    needs: [build-jni]
    run: tflite-runner jni ./libtensorflowlite_protobuf_jni.so

  - name: build
    <<: *builder
    inputs: [*models]
    run: |
      readarray -d '' models < <(find models -type f -print0 | sort -z)
      build-tflite builtin ${{ config }} "${models[@]}"
    outputs: [libtensorflowlite_c.so]
    timeout: 2h
    resources: {cpus: 8}

  - name: inspect
    uses: inspect
    with: {artifact: libtensorflowlite_c.so, models: models}
    image: *test-image
    requires: [x86_64]
    needs: [build]
    inputs: [*models]
    continue: true

  - name: smoke
    <<: *tester
    inputs: [*models]
    run: |
      shopt -s nullglob
      jni=(*_jni.so)
      tflite-smoke libtensorflowlite_c.so "${jni[@]/#/--jni=}"

expect:
  - when: {library: jni, config: default}
    signature: load.missing-symbol
    symbol: "*protobuf*"
    reason: the default config compiles against protobuf's headers and links none of its code
