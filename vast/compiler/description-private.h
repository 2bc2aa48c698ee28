/* Words for one step of a plan, which each of these appends to @text. */

#pragma once

#include "vast/compiler/plan-private.h"

void vast_describe_operation_name (GString *text, const VastStep *step, VastDevice *device);
void vast_describe_loops (GString *text, const VastKernel *kernel);
void vast_describe_work (GString *text, const VastKernel *kernel);
