#pragma once

#include "vast/core/scalar-private.h"

/* Writes numbers of one dtype as NumPy does in an array: all equally wide, with their points aligned. */
GPtrArray *vast_format_words (const GArray *scalars);
