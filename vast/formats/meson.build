sources += files(
  'files.c',
  'graph-reader.c',
  'graph-writer.c',
  'json.c',
  'kernel-json.c',
  'npy-header.c',
  'npy.c',
  'npz.c',
  'png.c',
  'tables/body.c',
  'tables/header.c',
  'tables/numbers.c',
  'tables/reader.c',
  'tables/rows.c',
  'tables/shape.c',
  'tables/writer.c',
  'text.c',
  'trace-events.c',
  'zip.c',
)

headers += {
  'formats': files('formats.h', 'tables/table.h'),
}
