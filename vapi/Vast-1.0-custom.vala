// Methods that chain, such as a.times (1.5).minus (b).sqrt (). An operand is an array or a plain number.
namespace Vast {
    public class Array : GLib.Object {
        public Vast.Array plus (GLib.Value other) { return apply ("add", other); }
        public Vast.Array minus (GLib.Value other) { return apply ("subtract", other); }
        public Vast.Array times (GLib.Value other) { return apply ("multiply", other); }
        public Vast.Array over (GLib.Value other) { return apply ("divide", other); }
        public Vast.Array modulo (GLib.Value other) { return apply ("remainder", other); }
        public Vast.Array pow (GLib.Value other) { return apply ("pow", other); }
        public Vast.Array matmul (GLib.Value other) { return apply ("matmul", other); }
        public Vast.Array minimum (GLib.Value other) { return apply ("minimum", other); }
        public Vast.Array maximum (GLib.Value other) { return apply ("maximum", other); }
        public Vast.Array less (GLib.Value other) { return apply ("less", other); }
        public Vast.Array less_equal (GLib.Value other) { return apply ("less_equal", other); }
        public Vast.Array greater (GLib.Value other) { return apply ("greater", other); }
        public Vast.Array greater_equal (GLib.Value other) { return apply ("greater_equal", other); }
        public Vast.Array equal (GLib.Value other) { return apply ("equal", other); }
        public Vast.Array not_equal (GLib.Value other) { return apply ("not_equal", other); }
        public Vast.Array and (GLib.Value other) { return apply ("bitwise_and", other); }
        public Vast.Array or (GLib.Value other) { return apply ("bitwise_or", other); }

        public Vast.Array abs () { return apply ("abs"); }
        public Vast.Array negative () { return apply ("negative"); }
        public Vast.Array square () { return apply ("square"); }
        public Vast.Array sqrt () { return apply ("sqrt"); }
        public Vast.Array exp () { return apply ("exp"); }
        public Vast.Array log () { return apply ("log"); }
        public Vast.Array sin () { return apply ("sin"); }
        public Vast.Array cos () { return apply ("cos"); }
        public Vast.Array tanh () { return apply ("tanh"); }
        public Vast.Array floor () { return apply ("floor"); }
        public Vast.Array ceil () { return apply ("ceil"); }
        public Vast.Array round () { return apply ("round"); }

        public Vast.Array sum (GLib.Value? axis = null) { return apply ("sum", axis); }
        public Vast.Array mean (GLib.Value? axis = null) { return apply ("mean", axis); }
        public Vast.Array min (GLib.Value? axis = null) { return apply ("min", axis); }
        public Vast.Array max (GLib.Value? axis = null) { return apply ("max", axis); }

        public Vast.Array clip (GLib.Value min, GLib.Value max) { return apply ("clip", min, max); }
        public Vast.Array where (GLib.Value if_true, GLib.Value if_false) { return apply ("where", if_true, if_false); }
        public Vast.Array astype (Vast.DType dtype) { return apply ("astype", dtype); }
    }
}
