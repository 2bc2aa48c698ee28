sources += files(
  'arranging.c',
  'complex-functions.c',
  'complex.c',
  'statements.c',
  'trace.c',
)
