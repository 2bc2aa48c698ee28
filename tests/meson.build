# pytest runs tests/python; see ./dev.

test_environment = environment({'G_DEBUG': 'fatal-warnings', 'POCL_WORK_GROUP_SPECIALIZATION': '0'})
test_environment.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'vast')
test_environment.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'vast')

test_programs = {}

foreach name : ['array', 'executor', 'layout', 'mem-ref', 'opencl', 'operation']
  test_programs += {
    name: executable(
      'test-' + name,
      'c' / 'test-' + name + '.c',
      # The library hides its layouts, so their test links them itself.
      objects: name == 'layout' ? libvast.extract_objects('core/layout.c', 'core/region.c') : [],
      dependencies: [vast_dep, dependency('OpenCL')],
      build_by_default: false,
    ),
  }
endforeach

if add_languages('vala', native: false, required: false)
  test_programs += {
    'vala': executable(
      'test-vala',
      'vala/test-vala.vala',
      c_args: '-w',
      dependencies: [vast_dep, vast_vapi],
      build_by_default: false,
    ),
  }
endif

foreach name, program : test_programs
  test(name, program, env: test_environment, protocol: 'tap', timeout: 120)
endforeach

test(
  'gjs',
  find_program('env'),
  args: ['gjs', '--module', files('js/smoke.js')],
  env: test_environment,
  depends: vast_gir[1],
  timeout: 120,
)
