/* Each operation rounds by itself, so fused code gives the same bits as eager code. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define either_float(narrow, wide) (narrow)
#define either_double(narrow, wide) (wide)
