sources += files(
  'allocator.c',
  'batch.c',
  'block.c',
  'caching-allocator.c',
  'claim.c',
  'compaction.c',
  'completion.c',
  'copy.c',
  'handover.c',
  'lending.c',
  'mapping.c',
  'mem-ref.c',
  'pool.c',
  'retirement.c',
  'sizing.c',
  'slab.c',
  'submission.c',
  'supply.c',
  'task.c',
  'transfer.c',
)

headers += {
  'memory': files('allocator.h', 'mem-ref.h', 'pool.h'),
}
