/* Bindings for kernels written in Vala, for `valac --nostdpkg --profile=posix -C`.
 *
 * There is no GLib on a device, so this declares the basic types itself, as those of OpenCL C. */

[CCode (cname = "bool", default_value = "false")]
[BooleanType]
[SimpleType]
public struct bool {}

[CCode (cname = "char", default_value = "0")]
[IntegerType (rank = 1)]
[SimpleType]
public struct int8 {}

[CCode (cname = "short", default_value = "0")]
[IntegerType (rank = 4)]
[SimpleType]
public struct int16 {}

[CCode (cname = "int", default_value = "0")]
[IntegerType (rank = 6)]
[SimpleType]
public struct int {}

[CCode (cname = "long", default_value = "0")]
[IntegerType (rank = 10)]
[SimpleType]
public struct int64 {}

[CCode (cname = "uchar", default_value = "0")]
[IntegerType (rank = 3)]
[SimpleType]
public struct uint8 {}

[CCode (cname = "ushort", default_value = "0")]
[IntegerType (rank = 5)]
[SimpleType]
public struct uint16 {}

[CCode (cname = "uint", default_value = "0")]
[IntegerType (rank = 7)]
[SimpleType]
public struct uint {}

[CCode (cname = "ulong", default_value = "0")]
[IntegerType (rank = 11)]
[SimpleType]
public struct uint64 {}

[CCode (cname = "float", default_value = "0")]
[FloatingType (rank = 1)]
[SimpleType]
public struct float {}

[CCode (cname = "double", default_value = "0")]
[FloatingType (rank = 2)]
[SimpleType]
public struct double {}

/* Other names of those, and two types that valac looks up although no kernel can use them. */
[CCode (cname = "char")] [IntegerType (rank = 2)] [SimpleType] public struct char {}
[CCode (cname = "uchar")] [IntegerType (rank = 3)] [SimpleType] public struct uchar {}
[CCode (cname = "short")] [IntegerType (rank = 4)] [SimpleType] public struct short {}
[CCode (cname = "ushort")] [IntegerType (rank = 5)] [SimpleType] public struct ushort {}
[CCode (cname = "long")] [IntegerType (rank = 10)] [SimpleType] public struct long {}
[CCode (cname = "ulong")] [IntegerType (rank = 11)] [SimpleType] public struct ulong {}
[CCode (cname = "int")] [IntegerType (rank = 6)] [SimpleType] public struct int32 {}
[CCode (cname = "uint")] [IntegerType (rank = 7)] [SimpleType] public struct uint32 {}
[CCode (cname = "size_t")] [IntegerType (rank = 11)] [SimpleType] public struct size_t {}
[CCode (cname = "long")] [IntegerType (rank = 10)] [SimpleType] public struct ssize_t {}
[Compact] public class string {}
[SimpleType] public struct va_list {}

namespace Posix {}

[CCode (cheader_filename = "cl/vast.h", lower_case_cprefix = "")]
namespace VastKernel {
    [CCode (cname = "get_global_id")] public int64 global_id (uint dimension);
    [CCode (cname = "get_global_size")] public int64 global_size (uint dimension);
    [CCode (cname = "get_local_id")] public int64 local_id (uint dimension);
    [CCode (cname = "get_local_size")] public int64 local_size (uint dimension);
    [CCode (cname = "get_group_id")] public int64 group_id (uint dimension);
    [CCode (cname = "get_num_groups")] public int64 num_groups (uint dimension);

    public float sqrt (float x);
    public float exp (float x);
    public float log (float x);
    public float sin (float x);
    public float cos (float x);
    public float tan (float x);
    public float tanh (float x);
    public float fabs (float x);
    public float floor (float x);
    public float ceil (float x);
    public float pow (float x, float y);
    public float atan2 (float x, float y);
    public float hypot (float x, float y);
    public float fmin (float x, float y);
    public float fmax (float x, float y);

    /* Contiguous arrays, as parameters. No access checks its bounds. */

    [CCode (cname = "__global const char", free_function = "")]
    [Compact]
    public class InInt8 {
        [CCode (cname = "VAST_GET")] public int8 get (int64 i);
    }

    [CCode (cname = "__global char", free_function = "")]
    [Compact]
    public class OutInt8 {
        [CCode (cname = "VAST_GET")] public int8 get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, int8 value);
    }

    [CCode (cname = "__global const short", free_function = "")]
    [Compact]
    public class InInt16 {
        [CCode (cname = "VAST_GET")] public int16 get (int64 i);
    }

    [CCode (cname = "__global short", free_function = "")]
    [Compact]
    public class OutInt16 {
        [CCode (cname = "VAST_GET")] public int16 get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, int16 value);
    }

    [CCode (cname = "__global const int", free_function = "")]
    [Compact]
    public class InInt32 {
        [CCode (cname = "VAST_GET")] public int get (int64 i);
    }

    [CCode (cname = "__global int", free_function = "")]
    [Compact]
    public class OutInt32 {
        [CCode (cname = "VAST_GET")] public int get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, int value);
    }

    [CCode (cname = "__global const long", free_function = "")]
    [Compact]
    public class InInt64 {
        [CCode (cname = "VAST_GET")] public int64 get (int64 i);
    }

    [CCode (cname = "__global long", free_function = "")]
    [Compact]
    public class OutInt64 {
        [CCode (cname = "VAST_GET")] public int64 get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, int64 value);
    }

    [CCode (cname = "__global const uchar", free_function = "")]
    [Compact]
    public class InUInt8 {
        [CCode (cname = "VAST_GET")] public uint8 get (int64 i);
    }

    [CCode (cname = "__global uchar", free_function = "")]
    [Compact]
    public class OutUInt8 {
        [CCode (cname = "VAST_GET")] public uint8 get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, uint8 value);
    }

    [CCode (cname = "__global const ushort", free_function = "")]
    [Compact]
    public class InUInt16 {
        [CCode (cname = "VAST_GET")] public uint16 get (int64 i);
    }

    [CCode (cname = "__global ushort", free_function = "")]
    [Compact]
    public class OutUInt16 {
        [CCode (cname = "VAST_GET")] public uint16 get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, uint16 value);
    }

    [CCode (cname = "__global const uint", free_function = "")]
    [Compact]
    public class InUInt32 {
        [CCode (cname = "VAST_GET")] public uint get (int64 i);
    }

    [CCode (cname = "__global uint", free_function = "")]
    [Compact]
    public class OutUInt32 {
        [CCode (cname = "VAST_GET")] public uint get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, uint value);
    }

    [CCode (cname = "__global const ulong", free_function = "")]
    [Compact]
    public class InUInt64 {
        [CCode (cname = "VAST_GET")] public uint64 get (int64 i);
    }

    [CCode (cname = "__global ulong", free_function = "")]
    [Compact]
    public class OutUInt64 {
        [CCode (cname = "VAST_GET")] public uint64 get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, uint64 value);
    }

    [CCode (cname = "__global const float", free_function = "")]
    [Compact]
    public class InFloat32 {
        [CCode (cname = "VAST_GET")] public float get (int64 i);
    }

    [CCode (cname = "__global float", free_function = "")]
    [Compact]
    public class OutFloat32 {
        [CCode (cname = "VAST_GET")] public float get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, float value);
    }

    [CCode (cname = "__global const double", free_function = "")]
    [Compact]
    public class InFloat64 {
        [CCode (cname = "VAST_GET")] public double get (int64 i);
    }

    [CCode (cname = "__global double", free_function = "")]
    [Compact]
    public class OutFloat64 {
        [CCode (cname = "VAST_GET")] public double get (int64 i);
        [CCode (cname = "VAST_SET")] public void set (int64 i, double value);
    }
}
