/* Users' kernels in a graph file: their texts stand in one section, and their sizes in each node. */

#pragma once

#include "vast/formats/json-private.h"
#include "vast/operations/kernel-operation-private.h"

#define VAST_KERNEL_OP "kernel"

/* Both append the members that follow an entry's id, or a node's args. */
gboolean vast_json_append_kernel (GString *json, VastUserKernel *kernel, GError **error);
void vast_json_append_kernel_sizes (GString *json, const VastKernelSettings *settings);

/* A file that the entry names is sought beside @graph_file. */
VastKernelOperation *vast_json_read_kernel (JsonNode *entry, GFile *graph_file, GError **error);

/* Gives the operation of a node: @kernel with the node's sizes. */
VastKernelOperation *vast_json_read_kernel_call (JsonNode *entry, VastKernelOperation *kernel,
                                                 GError **error);
