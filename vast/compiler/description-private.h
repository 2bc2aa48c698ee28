/* Words for a fused kernel, which each function appends to @text. */

#pragma once

#include "vast/compiler/plan-private.h"

void vast_describe_loops (GString *text, const VastKernel *kernel);
void vast_describe_work (GString *text, const VastKernel *kernel);
