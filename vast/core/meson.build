layout_sources = files('layout.c', 'region.c')
sources += layout_sources
sources += files(
  'debug.c',
  'dtype.c',
  'error.c',
  'imports.c',
  'index-text.c',
  'index.c',
  'primitive.c',
  'reducer.c',
  'scalar.c',
  'spares.c',
  'system.c',
  'text.c',
  'version.c',
)

headers += {
  'core': files('dtype.h', 'error.h', 'index.h', 'version.h'),
}
