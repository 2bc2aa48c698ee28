sources += files(
  'binding-calls.c',
  'cuda.c',
  'dlpack-export.c',
  'dlpack-import.c',
  'opencl.c',
  'pixels.c',
)

headers += {
  'exchange': files('cuda.h', 'dlpack.h', 'opencl.h', 'pixels.h'),
}
