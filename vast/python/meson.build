foreach folder : ['gi', 'vast']
  install_subdir(
    folder,
    install_dir: python.get_install_dir(),
    exclude_directories: ['__pycache__', 'overrides/Vast/__pycache__', 'numpy/__pycache__', 'numpy/lib/__pycache__'],
    install_tag: 'python-runtime',
  )
endforeach

python.install_sources('_vast_paths.py')
configure_file(
  input: 'vast.pth.in',
  output: 'vast.pth',
  configuration: {
    'typelibs': is_wheel ? 'vast/_native' : get_option('prefix') / typelib_folder,
    'libraries': is_wheel ? 'vast/_native' : get_option('prefix') / library_folder,
  },
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
)

shared_module(
  '_vast_native',
  files(
    'native/capsules.c',
    'native/functions.c',
    'native/module.c',
    'native/objects.c',
    'native/operators.c',
    'native/reading.c',
    'native/subscripts.c',
    'native/ufuncs.c',
  ),
  name_prefix: '',
  name_suffix: 'abi3.so',
  dependencies: [vast_dep, python_dep.as_system()],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: python.get_install_dir(),
)
