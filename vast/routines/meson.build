routine_sources = files(
  'assignment.c',
  'brackets.c',
  'checks.c',
  'clip.c',
  'conversion.c',
  'creation.c',
  'histograms.c',
  'indexing.c',
  'joining.c',
  'lookup.c',
  'masks.c',
  'nonzero.c',
  'primitives.c',
  'products.c',
  'random.c',
  'ranges.c',
  'rearranging.c',
  'reductions.c',
  'scans.c',
  'selection.c',
  'sets.c',
  'sorting.c',
  'statistics.c',
  'subscripts.c',
  'support.c',
  'views.c',
  'windows.c',
)

sources += routine_sources
headers += {'routines': files('brackets.h', 'conversion.h')}

generated_routines = custom_target(
  'routines',
  input: ['../core/primitives.def', routine_sources],
  output: ['routines.h', 'entries-private.h', 'entries.c'],
  command: [python, files('../../tools/generate_routines.py'), '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: [get_option('includedir') / header_folder / 'routines', false, false],
)
