vast_vapi = gnome.generate_vapi(
  'vast-' + api_version,
  sources: vast_gir[0],
  packages: 'gio-2.0',
  metadata_dirs: meson.current_source_dir(),
  install: true,
)
