#pragma once

#include "vast/routines/routines-private.h"

typedef enum
{
  VAST_SELECTION_SELECT,
  VAST_SELECTION_ASSIGN_AT,
  VAST_SELECTION_ADD_AT,
  VAST_SELECTION_ASSIGN_WHERE,
  VAST_SELECTION_TAKE,
  VAST_SELECTION_TAKE_ALONG_AXIS,
} VastSelection;

/* The first three again, for the positions of one mask: they are in range, and none comes twice. */
extern const VastRoutine vast_masked_routines[];
