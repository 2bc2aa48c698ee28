# pytest runs tests/python; see ./dev.

test_environment = environment({'G_DEBUG': 'fatal-warnings', 'POCL_WORK_GROUP_SPECIALIZATION': '0'})
test_environment.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'vast')
test_environment.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'vast')

test_programs = {}

# The sanitizer does not look into GLib or the driver, and c/glib-locks.c tells it of GLib's locks.
test_environment.set('TSAN_OPTIONS', 'ignore_noninstrumented_modules=1 halt_on_error=1')
test_environment.set('UBSAN_OPTIONS', 'halt_on_error=1 print_stacktrace=1')
test_environment.set('LSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() / 'c/leaks.txt')
test_environment.set('G_SLICE', 'always-malloc')
sanitizer_support = get_option('b_sanitize') == 'thread' ? ['c/glib-locks.c'] : []

foreach name : ['array', 'deferral', 'dlpack', 'executor', 'kernels', 'layout', 'mem-ref', 'opencl', 'operation', 'pool-model', 'threads']
  test_programs += {
    name: executable(
      'test-' + name,
      'c' / 'test-' + name + '.c',
      sanitizer_support,
      # The library hides its layouts, so their test links them itself.
      objects: name == 'layout' ? libvast.extract_objects(layout_sources) : [],
      dependencies: [vast_dep, math_dep, dependency('OpenCL')],
      export_dynamic: true,
      build_by_default: false,
    ),
  }
endforeach

faults = executable(
  'test-faults',
  'c/test-faults.c',
  'c/spy.c',
  sanitizer_support,
  dependencies: [vast_dep, dependency('dl')],
  export_dynamic: true,
  build_by_default: false,
)
test('faults', faults, args: ['-p', '/faults'], env: test_environment, protocol: 'tap', timeout: 300)
test('small-groups', faults, args: ['-p', '/small-groups'], env: test_environment, protocol: 'tap')
test('soak', faults, args: ['-p', '/soak'], env: test_environment, protocol: 'tap', timeout: 300)

if is_variable('vast_vapi') and add_languages('vala', native: false, required: false)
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

if get_option('introspection')
  test(
    'gjs',
    find_program('env'),
    args: ['gjs', '--module', files('js/smoke.js')],
    env: test_environment,
    depends: vast_gir[1],
    timeout: 120,
  )
endif

foreach name : ['allocation', 'launches']
  executable(
    'bench-' + name,
    'bench' / name + '.c',
    dependencies: [vast_dep, dependency('OpenCL')],
    build_by_default: false,
  )
endforeach

subdir('cuda-emulator')

if cc.get_id() == 'clang' and get_option('b_sanitize') != 'none'
  executable(
    'fuzz-parsers',
    'fuzz/parsers.c',
    # It reaches the translation for CUDA, which the library hides.
    objects: libvast.extract_all_objects(recursive: true),
    include_directories: root_include,
    dependencies: library_deps,
    link_with: [loop_libraries, format_libraries],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
