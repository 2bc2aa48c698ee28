#pragma once

#include "toolkit.h"

/* What the emulated NVRTC gives in place of a cubin: a header, and PTX with its terminator. */
GBytes *container_pack (guint architecture, const char *ptx);
gboolean container_has_magic (const char *image);

/* Returns the PTX inside @image, or NULL if that is damaged. */
const char *container_unpack (const char *image, guint *architecture);
