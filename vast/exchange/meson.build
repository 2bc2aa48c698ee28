sources += files(
  'cuda.c',
  'dlpack-export.c',
  'dlpack-import.c',
  'opencl.c',
)

headers += {
  'exchange': files('cuda.h', 'dlpack.h', 'opencl.h'),
}
