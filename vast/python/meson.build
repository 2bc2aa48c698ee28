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

# Only DLPack needs it. It keeps to the stable ABI, so one build serves Python 3.10 and later.
python_dep = python.dependency(required: false)
if python_dep.found()
  shared_module(
    '_vast_capsules',
    'capsules.c',
    name_prefix: '',
    name_suffix: 'abi3.so',
    dependencies: [vast_dep, python_dep.as_system()],
    install: true,
    install_dir: python.get_install_dir(),
  )
endif
