/* Shorthand for writing formulas into the trace that is called `trace`. */

#pragma once

#include "vast/ir/trace-private.h"

#define NUMBER(value) vast_trace_scalar (trace, VAST_REAL (value))
#define WHOLE(value) vast_trace_scalar (trace, VAST_INTEGER (value))
#define CAST(a, dtype) vast_trace_cast (trace, a, dtype)

#define OF(id, a) VAST_UNARY (trace, id, a)
#define OF2(id, a, b) VAST_BINARY (trace, id, a, b)
#define WHERE(condition, a, b) VAST_WHERE (trace, condition, a, b)

#define PLUS(a, b) OF2 (ADD, a, b)
#define MINUS(a, b) OF2 (SUBTRACT, a, b)
#define TIMES(a, b) OF2 (MULTIPLY, a, b)
#define OVER(a, b) OF2 (DIVIDE, a, b)
#define IS(a, b) OF2 (EQUAL, a, b)
#define BELOW(a, b) OF2 (LESS, a, b)
