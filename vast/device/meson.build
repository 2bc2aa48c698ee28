sources += files(
  'device.c',
  'discovery.c',
  'disk-cache.c',
  'event.c',
  'host-memory.c',
  'kernel-info.c',
  'libraries.c',
  'lifetime.c',
  'program.c',
  'queue.c',
  'stats.c',
  'waiting.c',
  'workers.c',
)

headers += {
  'device': files(
    'device.h',
    'event.h',
    'queue.h',
    'stats.h',
    'waiting.h',
  ),
}
