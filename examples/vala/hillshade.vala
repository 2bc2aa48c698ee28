/* Shades the member "elevation" of an .npz file, without blocking the main loop.
 *
 *   valac --pkg vast-1.0 hillshade.vala
 *   ./hillshade TERRAIN.npz SHADE.npy
 */

Vast.Array number (double value) {
    return new Vast.Array.double (value);
}

/* The slope between two shifted views, which are two cells of 90 m apart. */
Vast.Array slope (Vast.Array height, string to, string from) throws Error {
    return Vast.divide (Vast.subtract (height.index (to), height.index (from)), number (180));
}

/* Light from the north-west, 45 degrees up; stretched to 0..1. */
Vast.Array hillshade (Vast.Array height) throws Error {
    var east = slope (height, "1:-1, 2:", "1:-1, :-2");
    var north = slope (height, ":-2, 1:-1", "2:, 1:-1");
    var tilt = Vast.subtract (Vast.multiply (number (0.5), east), Vast.multiply (number (0.5), north));
    var steepness = Vast.add (Vast.square (east), Vast.square (north));
    var light = Vast.divide (Vast.add (tilt, number (Math.SQRT2 / 2)),
                             Vast.sqrt (Vast.add (steepness, number (1))));
    var darkest = Vast.min (light);

    return Vast.divide (Vast.subtract (light, darkest), Vast.subtract (Vast.max (light), darkest));
}

async void shade_file (File terrain, File output) throws Error {
    var graph = new Vast.Graph ();
    graph.begin ();
    graph.add_output ("shade", hillshade (graph.add_input ("elevation", FLOAT32, { -1, -1 })));
    graph.end ();

    var executor = new Vast.GraphExecutor (graph, null);
    executor.set_input ("elevation", Vast.astype (Vast.load_npz (terrain, "elevation", null), FLOAT32));
    yield executor.run_async (null);

    var shade = executor.get_output ("shade");
    Vast.save_npy (output, shade);
    print ("%s\n", shade.to_string ());
}

async int main (string[] args) {
    if (args.length != 3) {
        printerr ("Usage: hillshade TERRAIN.npz SHADE.npy\n");
        return 1;
    }
    try {
        yield shade_file (File.new_for_commandline_arg (args[1]), File.new_for_commandline_arg (args[2]));
        return 0;
    } catch (Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
