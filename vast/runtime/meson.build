sources += files(
  'dispatch.c',
  'executor.c',
  'explain.c',
  'graph-call.c',
  'launch.c',
  'plan-cache.c',
  'preparation.c',
  'profile.c',
  'replay.c',
  'running.c',
  'steps.c',
)

headers += {
  'runtime': files('executor.h', 'profile.h'),
}
