vast_tool = executable(
  'vast',
  files('bindings.c', 'devices.c', 'explain.c', 'job.c', 'main.c', 'run.c', 'tables.c'),
  c_args: '-DVAST_VERSION="@0@"'.format(meson.project_version()),
  dependencies: vast_dep,
  install: true,
)
