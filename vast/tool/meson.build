vast_tool = executable(
  'vast',
  files('bindings.c', 'devices.c', 'eval.c', 'explain.c', 'job.c', 'main.c', 'options.c', 'run.c', 'tables.c'),
  dependencies: vast_dep,
  install: true,
  install_dir: is_wheel ? library_folder : get_option('bindir'),
  install_rpath: is_wheel ? '' : get_option('prefix') / library_folder,
  # A wheel is packed from the build folder, with no step that would set this.
  link_args: is_wheel ? '-Wl,-rpath,$ORIGIN' : [],
)

if not is_wheel
  install_man('vast.1')
endif
