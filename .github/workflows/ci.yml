name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.stages }} on ${{ matrix.image }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: ${{ matrix.image }}
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined  # for the sanitizers
    strategy:
      fail-fast: false
      matrix:
        image: ["debian:12"]
        stages: [test, sanitize fuzz, lint]
        include:
          - { image: "debian:13", stages: test }
    steps:
      - run: apt-get -qq update && apt-get -qq install --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - name: Install the oldest CUDA toolkit that yoke supports
        if: matrix.image == 'debian:12'
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: cuda
          create-args: cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl libcublas-dev cuda-version=12.0
          micromamba-root-path: /opt/micromamba
          init-shell: none
      - run: .ci/run ${{ matrix.stages }}
        env:
          CUDAToolkit_ROOT: /opt/micromamba/envs/cuda

  docs:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    container: debian:12
    steps:
      - run: apt-get -qq update && apt-get -qq install --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: make docs
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: build/site
