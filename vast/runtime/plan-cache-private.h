/* Plans by all that they assume, with the least recently used dropped first. Any thread may use it. */

#pragma once

#include "vast/compiler/plan-private.h"

typedef struct _VastPlanCache VastPlanCache;

VastPlanCache *vast_plan_cache_new (guint capacity);
void vast_plan_cache_free (VastPlanCache *self);

/* Gives a reference, or NULL. */
VastPlan *vast_plan_cache_lookup (VastPlanCache *self, const GString *key);
void vast_plan_cache_insert (VastPlanCache *self, const GString *key, VastPlan *plan);

void vast_key_append (GString *key, gint64 number);
void vast_key_append_signature (GString *key, const VastSignature *signature);
