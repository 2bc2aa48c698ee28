install_subdir(
  'vast',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
)
python.install_sources('gi/overrides/Vast.py', subdir: 'gi/overrides')
