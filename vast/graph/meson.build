sources += files(
  'graph.c',
  'ports.c',
  'recording.c',
  'routine.c',
)

headers += {
  'graph': files('graph.h'),
}
