sources += files(
  'cost.c',
  'description.c',
  'draft.c',
  'fusion.c',
  'hazards.c',
  'memory-plan.c',
  'ordering.c',
  'plan.c',
  'substitution.c',
)
