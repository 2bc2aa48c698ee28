header_folder = 'vast-' + api_version / 'vast'

# Each folder adds its sources and its public headers.
sources = files('init.c')
headers = {}
folders = [
  'core',
  'kernel',
  'device',
  'backends',
  'memory',
  'ir',
  'array',
  'graph',
  'operations',
  'compiler',
  'runtime',
  'routines',
  'formulas',
  'formats',
  'exchange',
]
foreach folder : folders
  subdir(folder)
endforeach

public_headers = files('types.h')
install_headers('types.h', 'vast.h', subdir: header_folder)
foreach folder, folder_headers : headers
  public_headers += folder_headers
  install_headers(folder_headers, subdir: header_folder / folder, preserve_path: true)
endforeach

opencl_headers = dependency('OpenCL').partial_dependency(compile_args: true, includes: true)
library_deps = [
  gio_dep,
  vector_math_dep,
  math_dep,
  dependency('dl'),
  dependency('gio-unix-2.0'),
  dependency('json-glib-1.0'),
  dependency('libarchive'),
  dependency('libpng'),
  opencl_headers,
  dependency('threads'),
]

helper_name = 'vast-' + api_version + '-compiler'
helper_define = '-DVAST_HELPER_NAME="@0@"'.format(helper_name)

libvast = shared_library(
  'vast-' + api_version,
  sources,
  generated_routines,
  procedures_header,
  kernel_resources,
  include_directories: root_include,
  implicit_include_directories: false,
  c_args: [
    '-DVAST_VERSION="@0@"'.format(meson.project_version()),
    helper_define,
  ],
  dependencies: library_deps,
  link_with: [loop_libraries, format_libraries],
  gnu_symbol_visibility: 'hidden',
  # Its types and its exit handlers outlive any dlclose. Calls of its own public functions are direct.
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  soversion: 0,
  install: true,
  install_dir: library_folder,
)

# The library starts this to compile OpenCL kernels in the background, and finds it in its own folder.
executable(
  helper_name,
  'backends/opencl/helper-main.c',
  'backends/opencl/discovery.c',
  'backends/opencl/driver.c',
  'backends/opencl/helper.c',
  'backends/opencl/program.c',
  'backends/opencl/signals.c',
  'backends/opencl/status.c',
  'core/debug.c',
  'core/error.c',
  'core/imports.c',
  'core/system.c',
  'device/kernel-info.c',
  c_args: helper_define,
  include_directories: root_include,
  implicit_include_directories: false,
  dependencies: [gio_dep, dependency('dl'), opencl_headers],
  install: true,
  install_dir: library_folder,
)

vast_dep = declare_dependency(
  link_with: libvast,
  include_directories: root_include,
  sources: generated_routines[0],
  dependencies: gio_dep,
)

meson.override_dependency('vast-' + api_version, vast_dep)

import('pkgconfig').generate(
  libvast,
  name: 'Vast',
  description: 'Array computing on OpenCL devices, CUDA GPUs and the CPU',
  install_dir: get_option('libdir') / 'pkgconfig',
  filebase: 'vast-' + api_version,
  subdirs: 'vast-' + api_version,
  requires: gio_dep,
  variables: {'vapidir': '${prefix}' / get_option('datadir') / 'vala/vapi'},
)

if get_option('introspection')
  typelib_folder = is_wheel ? library_folder : library_folder / 'girepository-1.0'
  vast_gir = gnome.generate_gir(
    libvast,
    sources: [public_headers, sources, generated_routines[0], generated_routines[2]],
    namespace: 'Vast',
    nsversion: api_version,
    identifier_prefix: 'Vast',
    symbol_prefix: 'vast',
    includes: 'Gio-2.0',
    include_directories: root_include,
    header: 'vast/vast.h',
    export_packages: 'vast-' + api_version,
    fatal_warnings: true,
    install: true,
    install_dir_typelib: typelib_folder,
  )

  python_dep = python.dependency(required: is_wheel)
  if python_dep.found()
    subdir('python')
  else
    message('The Python package is left out, since it needs the headers of Python')
  endif
endif

subdir('tool')
