procedures_header = custom_target(
  'procedures',
  input: procedure_files + group_procedure_files,
  output: 'procedures-private.h',
  command: [python, files('../../tools/generate_procedures.py'), '@INPUT@', '@OUTPUT@'],
)

sources += files(
  'arranging.c',
  'complex-functions.c',
  'complex.c',
  'invocations.c',
  'reductions.c',
  'statements.c',
  'trace.c',
  'values.c',
  'views.c',
)
