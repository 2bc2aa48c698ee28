sources += files(
  'dynamic-views.c',
  'graph.c',
  'outputs.c',
  'ports.c',
  'recording.c',
  'routine.c',
)

headers += {
  'graph': files('graph.h'),
}
