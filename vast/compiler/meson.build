sources += files(
  'cost.c',
  'description.c',
  'draft.c',
  'forwarding.c',
  'fusion.c',
  'hazards.c',
  'memory-plan.c',
  'numbering.c',
  'ordering.c',
  'peeling.c',
  'plan.c',
  'substitution.c',
)
