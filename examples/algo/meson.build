# A library of your own on top of Vast, with a typelib for Python. `./dev run` builds it, and by hand:
#
#   meson setup build && ninja -C build
#   LD_LIBRARY_PATH=build GI_TYPELIB_PATH=build python main.py cpu

project('algo', 'c', version: '1.0', default_options: ['warning_level=1'])

gnome = import('gnome')
vast = dependency('vast-1.0')
sources = files('algo.c', 'algo.h')
kernels = gnome.compile_resources('kernels', 'kernels.gresource.xml')

algo = shared_library('algo', sources, kernels, dependencies: vast)

gnome.generate_gir(
  algo,
  sources: sources,
  namespace: 'Algo',
  nsversion: '1.0',
  includes: 'Vast-1.0',
  dependencies: vast,
  fatal_warnings: true,
  build_by_default: true,
)
