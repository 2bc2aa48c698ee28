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
  'tables/cells.c',
  'tables/delimiter.c',
  'tables/header.c',
  'tables/reader.c',
  'tables/rows.c',
  'tables/writer.c',
  'trace-events.c',
  'zip-directory.c',
  'zip.c',
)

headers += {
  'formats': files('formats.h', 'tables/table.h'),
}
