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
  - libxml2-devel  # hwloc.pc asks for it
  - libopenblas
  - nlohmann_json
  - openmpi
  - openssl>=3
  - spdlog>=1.12  # earlier builds bring an fmt of their own
  # The tools
  - bzip2
  - eigen
  - libboost-headers
  - libhwy
  - liblzma-devel
  - libpng
  - zlib
  - zstd
  # Python
  - python=3.13
  - pip
  # Tests
  - gmock
  - groff
  - gtest
  - libboost-devel
  - rapidcheck
  - xz
