#pragma once

#include "vast/memory/allocator.h"

VastCachingAllocator *vast_caching_allocator_new (VastDevice *device);
