# One C program, built in a container for each standard and optimisation level, and then run.
name: minimal

axes:
  std: [c89, c11, c23]
  opt: [O0, O2]

steps:
  - name: build
    image: &builder {build: ../containers/minimal}
    network: false # so that the next run can reuse its result
    inputs: [hello.c]
    run: gcc -std=${{ std }} -${{ opt }} hello.c -o hello
    outputs: [hello]
    timeout: 5m

  - name: smoke
    image: *builder
    network: false
    run: ./hello | grep 'hello 3'
    timeout: 1m

expect:
  - when: {std: c89}
    signature: compile.error
    reason: C89 has no declarations in a for loop
