project(
  'vast',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

api_version = '1.0'

cc = meson.get_compiler('c')
gnome = import('gnome')
python = import('python').find_installation(pure: false)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_DISABLE_CAST_CHECKS',
  '-DG_LOG_DOMAIN="Vast"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DVAST_AVX=@0@'.format(get_option('avx').to_int()),
  '-DVAST_CACHING=@0@'.format(get_option('caching').to_int()),
  cc.get_supported_arguments(
    '-fno-plt',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wno-cast-function-type',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

# As on x86-64 and in OpenCL C, a char is signed, and a product is rounded before it is added.
if host_machine.cpu_family() != 'x86_64'
  add_project_arguments('-fsigned-char', '-ffp-contract=off', language: 'c')
endif

gio_dep = dependency('gio-2.0', version: '>= 2.74')
math_dep = cc.find_library('m', required: false)
root_include = include_directories('.')

is_wheel = get_option('wheel')
library_folder = is_wheel ? python.get_install_dir(subdir: 'vast/_native') : get_option('libdir')

subdir('cl')
subdir('vast')
if get_option('introspection') and get_option('vapi')
  subdir('vapi')
endif
if get_option('tests') and not meson.is_subproject()
  subdir('tests')
endif
