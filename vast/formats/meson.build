sources += files(
  'files.c',
  'graph-reader.c',
  'graph-writer.c',
  'images/canvas.c',
  'images/image.c',
  'images/levels.c',
  'images/png.c',
  'json.c',
  'kernel-json.c',
  'npy-header.c',
  'npy.c',
  'npz.c',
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

# Their libraries are loaded at run time.
optional_formats = {
  'jpeg': [dependency('libjpeg', required: get_option('jpeg')), files('images/exif.c', 'images/jpeg.c')],
  'tiff': [
    dependency('libtiff-4', version: '>= 4.5', required: get_option('tiff')),
    files('images/tiff-reader.c', 'images/tiff-stream.c', 'images/tiff-writer.c'),
  ],
}
format_config = configuration_data()
format_libraries = []
foreach name, format : optional_formats
  format_config.set('VAST_HAS_' + name.to_upper(), format[0].found())
  if format[0].found()
    format_libraries += static_library(
      'format-' + name,
      format[1],
      include_directories: root_include,
      implicit_include_directories: false,
      dependencies: [gio_dep, format[0].partial_dependency(compile_args: true, includes: true)],
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach
configure_file(output: 'config-private.h', configuration: format_config)

headers += {
  'formats': files('formats.h', 'images/image.h', 'tables/table.h'),
}
