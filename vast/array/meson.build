sources += files(
  'array.c',
  'construction.c',
  'formatting.c',
  'inline-scalar.c',
  'observer.c',
  'printing.c',
  'reading.c',
  'signature.c',
  'staging.c',
  'transfer.c',
)

headers += {
  'array': files('array.h'),
}
