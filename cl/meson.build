kernel_resources = gnome.compile_resources(
  'kernel-resources',
  'kernels.gresource.xml',
  c_name: 'vast_kernels',
  extra_args: '--internal',
)
