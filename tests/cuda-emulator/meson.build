# Its libraries land in this folder, which a test puts first in LD_LIBRARY_PATH.

fs = import('fs')

toolkit_roots = run_command(
  'sh', '-c', 'printf "%s\\n" "$CUDA_PATH" "$CUDA_HOME" /usr/local/cuda',
  check: true,
).stdout().split('\n')

toolkit_headers = ''
toolkit_libraries = ''
foreach root : toolkit_roots
  headers = root / 'include'
  if root == '' or not fs.is_file(headers / 'cuda.h') or not fs.is_file(headers / 'nvrtc.h') or not fs.is_file(headers / 'cublas_v2.h')
    continue
  endif
  version = cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>', args: '-I' + headers)
  toolkit_major = version.to_int() / 1000
  foreach folder : ['lib', 'lib64']
    if fs.is_file(root / folder / 'libnvrtc.so.@0@'.format(toolkit_major))
      toolkit_headers = headers
      toolkit_libraries = root / folder
    endif
  endforeach
  if toolkit_libraries != ''
    break
  endif
endforeach

cuda_emulator_found = toolkit_libraries != ''
if not cuda_emulator_found
  reason = 'no cuda.h, nvrtc.h, cublas_v2.h and libnvrtc under CUDA_PATH, CUDA_HOME or /usr/local/cuda'
  message('Not building the CUDA emulator: ' + reason)
  test('cuda-emulator', find_program('echo'), args: '1..0 # SKIP ' + reason, protocol: 'tap')
  subdir_done()
endif

emulator_dep = declare_dependency(
  compile_args: ['-isystem', toolkit_headers, '-ffp-contract=off', '-fno-strict-aliasing'],
  dependencies: [dependency('glib-2.0'), dependency('threads'), dependency('dl'), math_dep],
)

emulator_options = {
  'dependencies': emulator_dep,
  'gnu_symbol_visibility': 'hidden',
  # Threads and fork handlers outlive a dlclose().
  'link_args': ['-Wl,-z,nodelete', '-Wl,-Bsymbolic'],
  'override_options': ['optimization=2'],
  'build_by_default': false,
}

emulated_cuda = shared_library(
  'cuda',
  'allocation.c',
  'container.c',
  'faults.c',
  'driver/call.c',
  'driver/context.c',
  'driver/copy.c',
  'driver/device.c',
  'driver/handles.c',
  'driver/memory.c',
  'driver/module.c',
  'driver/stream.c',
  'driver/work.c',
  'ptx/access.c',
  'ptx/collective.c',
  'ptx/control.c',
  'ptx/conversion.c',
  'ptx/declarations.c',
  'ptx/decoder.c',
  'ptx/float.c',
  'ptx/integer.c',
  'ptx/machine.c',
  'ptx/opcode.c',
  'ptx/program.c',
  'ptx/tokens.c',
  c_args: '-frounding-math',
  soversion: 1,
  kwargs: emulator_options,
)

emulated_nvrtc = shared_library(
  'nvrtc',
  'container.c',
  'faults.c',
  'nvrtc.c',
  c_args: '-DTOOLKIT_LIBRARIES="@0@"'.format(toolkit_libraries),
  soversion: toolkit_major,
  kwargs: emulator_options,
)

emulated_cublas = shared_library(
  'cublas',
  'cublas.c',
  link_with: emulated_cuda,
  soversion: toolkit_major,
  kwargs: emulator_options,
)

alias_target('cuda-emulator', emulated_cuda, emulated_nvrtc, emulated_cublas)

emulator_environment = environment({'G_TEST_SRCDIR': meson.current_source_dir() / 'test'})
emulator_environment.prepend('LD_LIBRARY_PATH', meson.current_build_dir())

test(
  'cuda-emulator',
  executable(
    'test-cuda-emulator',
    'test/harness.c',
    'test/test-arithmetic.c',
    'test/test-driver.c',
    'test/test-kernels.c',
    'test/test-modules.c',
    'test/test-streams.c',
    # One list of expressions serves signed and unsigned types.
    c_args: '-Wno-type-limits',
    dependencies: emulator_dep,
    link_with: [emulated_cuda, emulated_nvrtc],
    build_by_default: false,
  ),
  env: emulator_environment,
  protocol: 'tap',
  timeout: 120,
)
