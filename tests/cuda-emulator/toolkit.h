#pragma once

/* The libraries export what the toolkit declares, under its versioned names, and nothing else. */
#pragma GCC visibility push(default)
#include <cuda.h>
#include <nvrtc.h>
#pragma GCC visibility pop

#include <glib.h>
#include <string.h>

/* As a float this is about -6e33, as a double -5e272, and as a pointer it is invalid. */
#define JUNK_BYTE 0xf7
#define JUNK_WORD G_GUINT64_CONSTANT (0xf7f7f7f7f7f7f7f7)
