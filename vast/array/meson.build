sources += files(
  'array.c',
  'construction.c',
  'formatting.c',
  'printing.c',
  'reading.c',
  'signature.c',
  'staging.c',
  'transfer.c',
)

headers += {
  'array': files('array.h'),
}
