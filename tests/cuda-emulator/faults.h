#pragma once

#include "toolkit.h"

/* Functions may be named with or without their version. */
gboolean faults_name_matches (const char *name, const char *function);
gboolean faults_should_fail (const char *function);
gboolean faults_should_drop (const char *function);
void faults_report (const char *format, ...) G_GNUC_PRINTF (1, 2);
