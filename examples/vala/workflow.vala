/* Runs a kernel of your own, from allocation to result.
 *
 *   valac --pkg vast-1.0 workflow.vala
 *   ./workflow ../kernels/scale.cl
 */

const int LENGTH = 5;

/* Allocates on the device, maps that memory, fills it, and lays an array over the mapping. */
Vast.Array make_input () throws Error {
    var mapping = new Vast.MemRef (null, LENGTH * sizeof (float)).map (WRITE);
    unowned var elements = (float[]) mapping.get_data ();

    for (int i = 0; i < LENGTH; i++)
        elements[i] = i;
    return new Vast.Array.for_bytes (mapping, FLOAT32, { LENGTH });
}

async int main (string[] args) {
    if (args.length != 2) {
        printerr ("Usage: workflow scale.cl\n");
        return 1;
    }
    try {
        var scale = new Vast.ClOperation.from_file (null, File.new_for_commandline_arg (args[1]), "scale");
        var x = make_input ();
        var y = Vast.empty_like (x, INVALID);
        var z = Vast.empty_like (x, INVALID);

        /* The first result stays on the device for the second call, which takes a view of it. */
        yield scale.invokev_async ({ x, y, new Vast.Array.double (2) }, null);
        yield scale.invokev_async ({ y.index ("::-1"), z, new Vast.Array.double (1.5) }, null);
        print ("%s\n", z.to_string ());
        return 0;
    } catch (Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
