loops_source = custom_target(
  'loops',
  input: [
    '../../core/primitives.def',
    '../../core/internal.def',
    '../../core/reducers.def',
    '../../../cl/arithmetic.cl',
    '../../../cl/functions.cl',
    '../../../cl/special.cl',
  ],
  output: 'loops.c',
  command: [python, files('../../../tools/generate_loops.py'), '@INPUT@', '@OUTPUT@'],
)

procedures_source = custom_target(
  'cpu-procedures',
  input: procedure_files,
  output: 'procedures.c',
  command: [python, files('../../../tools/generate_loops.py'), '@INPUT@', '@OUTPUT@'],
)

# None of these changes a result. Integers wrap, and each operation rounds by itself. GCC's elimination of partial
# redundancies turns chains of selections into branches, which it then cannot vectorise.
loop_arguments = cc.get_supported_arguments(
  '-fopenmp-simd',
  '-fno-math-errno',
  '-fno-trapping-math',
  '-fno-strict-aliasing',
  '-ffp-contract=off',
  '-fno-tree-pre',
  '-fwrapv',
  '-fno-sanitize=all',
  '-Wno-type-limits',
  '-Wno-unused-function',
  '-Wno-tautological-compare',
)

# Clang also remarks on conditions joined without branches, on nested macros, and on hints that it cannot follow.
if cc.get_id() == 'clang'
  loop_arguments += cc.get_supported_arguments(
    '-Wno-bitwise-conditional-parentheses',
    '-Wno-bitwise-instead-of-logical',
    '-Wno-pass-failed',
    '-Wno-shadow',
    '-Wno-unknown-pragmas',
  )
endif

instruction_sets = {'baseline': []}
vector_math_dep = []
if host_machine.cpu_family() == 'x86_64' and get_option('avx')
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512'],
  }
  libmvec = cc.find_library('mvec', required: false)
  # glibc 2.35 brought all but a few of its functions.
  if cc.get_id() == 'gcc' and cc.has_function('_ZGVbN4v_tanhf', dependencies: libmvec)
    vector_math_dep = libmvec
    loop_arguments += '-DVAST_HAS_LIBMVEC'
  endif
endif

loop_libraries = []
foreach name, arguments : instruction_sets
  loop_libraries += static_library(
    'loops-' + name,
    loops_source,
    procedures_source,
    'formulas.c',
    'moves.c',
    # A distribution's own flags may end in -O2, and these come after them.
    c_args: ['-O3', loop_arguments, arguments, '-DVAST_SET=' + name],
    include_directories: root_include,
    dependencies: gio_dep,
    gnu_symbol_visibility: 'hidden',
    override_options: ['debug=false', 'b_sanitize=none'],
  )
endforeach
