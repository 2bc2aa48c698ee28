/* Shorthand for writing formulas into the trace that is called `trace`. The files that implement
 * complex numbers define VAST_FORMULAS_ARE_REAL first. */

#pragma once

#include "vast/ir/statements-private.h"

#ifdef VAST_FORMULAS_ARE_REAL
#define CAST(a, dtype) vast_trace_cast_real (trace, a, dtype)
#define APPLY(id, a, b, c) vast_trace_apply_real (trace, VAST_PRIMITIVE_##id, a, b, c)
#else
#define CAST(a, dtype) vast_trace_cast (trace, a, dtype)
#define APPLY(id, a, b, c) vast_trace_apply (trace, VAST_PRIMITIVE_##id, a, b, c)
#endif

#define NUMBER(value) vast_trace_scalar (trace, VAST_REAL (value))
#define WHOLE(value) vast_trace_scalar (trace, VAST_INTEGER (value))

#define OF(id, a) APPLY (id, a, NULL, NULL)
#define OF2(id, a, b) APPLY (id, a, b, NULL)
#define WHERE(condition, a, b) APPLY (WHERE, condition, a, b)

#define PLUS(a, b) OF2 (ADD, a, b)
#define MINUS(a, b) OF2 (SUBTRACT, a, b)
#define TIMES(a, b) OF2 (MULTIPLY, a, b)
#define OVER(a, b) OF2 (DIVIDE, a, b)
#define IS(a, b) OF2 (EQUAL, a, b)
#define BELOW(a, b) OF2 (LESS, a, b)
