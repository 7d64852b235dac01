# Everything that `make`, `make test` and `pip install .` need, without root. See docs/install.md.
name: yoke
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - ccache
  - cmake>=3.25
  - make
  - ninja
  - pkg-config
  # The runtime and the command
  - cli11
  - flatbuffers
  - fmt
  - libhwloc
  - nlohmann_json
  - openmpi
  - openssl>=3
  - spdlog
  # The tools
  - eigen
  - libboost-headers
  - libhwy
  - libpng
  - zlib
  # Python
  - python>=3.10
  - pip
  # Tests
  - gmock
  - groff
  - gtest
  - libboost-devel
  - rapidcheck
