package:
  name: vast
  version: ${{ env.get("VAST_VERSION") }}

source:
  path: ${{ env.get("VAST_SOURCE") }}
  use_gitignore: false

build:
  script:
    - >-
      meson setup build --prefix="$PREFIX" --libdir=lib --buildtype=plain -Doptimization=2
      -Djpeg=enabled -Dtiff=enabled -Dvapi=false -Dtests=false -Dpython.platlibdir="$SP_DIR"
    - meson install -C build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - pkg-config
  host:
    # These two run on the Python that the extension is built for.
    - gobject-introspection
    - meson
    - python
    - setuptools
    - glib
    - json-glib
    - libarchive
    - libjpeg-turbo
    - libpng
    - libtiff
    - ocl-icd
    - opencl-headers
    # The pkg-config files of the libraries above name these.
    - expat
    - liblzma-devel
    - zlib
  run:
    - libopenblas
    - numpy >=2.1
    - pygobject
    - python

tests:
  - script:
      - vast run examples/graphs/hillshade.json --in elevation=docs/hillshade.png --out shade=shade.tif
      - python -c "import vast, vast.numpy as np; assert np.ptp(vast.load_image('shade.tif')) == 1"
    files:
      source:
        - docs/hillshade.png
        - examples/graphs/hillshade.json

about:
  summary: Array computing on OpenCL devices, CUDA GPUs and the CPU
  license: MIT
  license_file: LICENSE
