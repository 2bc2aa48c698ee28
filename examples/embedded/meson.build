# Python is needed to build this program, and not to run it.
#
#   meson setup build && ninja -C build && build/denoise NOISY.npy CLEAN.npy

project('denoise', 'c', default_options: ['warning_level=1'])

graph = custom_target(
  input: 'model.py',
  output: 'model.json',
  command: [find_program('python3'), '@INPUT@', '@OUTPUT@'],
)
resources = import('gnome').compile_resources(
  'resources',
  'denoise.gresource.xml',
  dependencies: graph,
)

executable('denoise', 'denoise.c', resources, dependencies: dependency('vast-1.0'))
