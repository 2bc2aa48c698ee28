elementwise = custom_target(
  'elementwise',
  input: '../core/primitives.def',
  output: ['elementwise.h', 'elementwise.c'],
  command: [python, files('../../tools/generate_elementwise.py'), '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: [get_option('includedir') / header_folder / 'routines', false],
)
