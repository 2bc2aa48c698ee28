/* A kernel in Vala. This turns it into OpenCL C, as collatz.c:
 *
 *   valac --nostdpkg --profile=posix --pkg vast-kernel-1.0 -C collatz.vala
 */

using VastKernel;

int count_steps (int64 start) {
    int steps = 0;
    for (int64 n = start; n > 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
}

/* How many steps of the Collatz rule take each number to 1. */
[CCode (type = "__kernel void")]
public void collatz (InInt64 numbers, OutInt32 steps) {
    int64 i = global_id (0);
    steps[i] = count_steps (numbers[i]);
}
