kernel_resources = gnome.compile_resources(
  'kernel-resources',
  'kernels.gresource.xml',
  c_name: 'vast_kernels',
  extra_args: '--internal',
)

# kernel/template.c and the list of resources name these files too.
procedure_files = files('procedures.cl', 'matrices.cl', 'fourier.cl', 'filters.cl', 'selection.cl')
# The loops of `cpu` have none of these.
group_procedure_files = files('groups.cl')

# The library has it built in; this copy is for editors and other compilers.
install_headers('vast.h', subdir: 'vast-' + api_version / 'cl')
