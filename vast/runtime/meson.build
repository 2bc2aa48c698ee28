sources += files(
  'cache.c',
  'calls/deferral.c',
  'calls/direct.c',
  'calls/dispatch.c',
  'calls/flush.c',
  'calls/pending.c',
  'calls/prototype.c',
  'calls/recipes.c',
  'calls/single-call.c',
  'calls/small-calls.c',
  'calls/small-joins.c',
  'calls/small-selections.c',
  'executor.c',
  'explain.c',
  'graph-call.c',
  'launch.c',
  'preparation.c',
  'profile.c',
  'replay.c',
  'running.c',
  'steps.c',
)

headers += {
  'runtime': files('calls/deferral.h', 'executor.h', 'profile.h'),
}
