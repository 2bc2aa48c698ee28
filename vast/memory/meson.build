sources += files(
  'allocation/allocator.c',
  'allocation/budget.c',
  'allocation/caching-allocator.c',
  'allocation/compaction.c',
  'allocation/device-allocator.c',
  'allocation/pool.c',
  'allocation/sizing.c',
  'allocation/slab.c',
  'block.c',
  'copy.c',
  'handover.c',
  'lending.c',
  'mapping.c',
  'mem-ref.c',
  'ordering/batch.c',
  'ordering/claim.c',
  'ordering/completion.c',
  'ordering/streams.c',
  'ordering/submission.c',
  'ordering/task.c',
  'retirement.c',
  'transfer.c',
)

headers += {
  'memory': files('allocation/allocator.h', 'allocation/pool.h', 'mem-ref.h'),
}
