vast_vapi = gnome.generate_vapi(
  'vast-' + api_version,
  sources: [vast_gir[0], 'Vast-1.0-custom.vala'],
  packages: 'gio-2.0',
  metadata_dirs: meson.current_source_dir(),
  install: true,
)

install_data('vast-kernel-1.0.vapi', install_dir: get_option('datadir') / 'vala/vapi')
