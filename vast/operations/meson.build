sources += files(
  'encoding.c',
  'grid.c',
  'includes.c',
  'interface.c',
  'invocation.c',
  'kernel-operation.c',
  'languages.c',
  'operation.c',
  'parameter.c',
  'user-kernel.c',
)

headers += {
  'operations': files(
    'cl-operation.h',
    'cuda-operation.h',
    'kernel-operation.h',
    'operation.h',
    'parameter.h',
  ),
}
