#pragma once

/* Under this key, an unset array may hold a GError, which each call that takes the array then gives. */
#define VAST_FAILURE_KEY "vast-failure"
