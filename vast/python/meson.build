foreach folder : ['gi', 'vast']
  install_subdir(
    folder,
    install_dir: python.get_install_dir(),
    exclude_directories: ['__pycache__', 'overrides/Vast/__pycache__'],
  )
endforeach
