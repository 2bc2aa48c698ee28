/* Animates the Gray-Scott reaction in a GTK 4 window. Compiling and computing happen off the main
 * loop, so the slider and the spinner never stall. `./dev gtk` builds and runs it. */

const int SIDE = 384;
const int STEPS_PER_FRAME = 16;

Vast.Array number (double value) {
    return new Vast.Array.double (value);
}

Vast.Array inside (Vast.Array field) throws Error {
    return field.index ("1:-1, 1:-1");
}

/* How much diffuses into each inner cell. */
Vast.Array diffusion (Vast.Array field, double rate) throws Error {
    var flow = Vast.multiply (inside (field), number (-4));

    foreach (var neighbour in new string[] { ":-2, 1:-1", "2:, 1:-1", "1:-1, :-2", "1:-1, 2:" })
        flow.update ("add", field.index (neighbour));
    return Vast.multiply (flow, number (rate));
}

/* u feeds in, v decays, and u + 2v becomes 3v. */
void react (Vast.Array u, Vast.Array v, Vast.Array feed) throws Error {
    var reaction = Vast.multiply (inside (u), Vast.square (inside (v)));
    var supply = Vast.multiply (feed, Vast.subtract (number (1), inside (u)));
    var decay = Vast.multiply (Vast.add (feed, number (0.06)), inside (v));
    var u_change = Vast.add (diffusion (u, 0.16), Vast.subtract (supply, reaction));
    var v_change = Vast.add (diffusion (v, 0.08), Vast.subtract (reaction, decay));

    inside (u).update ("add", u_change);
    inside (v).update ("add", v_change);
}

Vast.Array paint (Vast.Array v) throws Error {
    float[] tint = { 420, 700, 900 };
    var colours = new Vast.Array.from_data (null, FLOAT32, { 3 }, (uint8[]) tint);
    var levels = Vast.multiply (v.index ("..., None"), colours);

    return Vast.astype (Vast.clip (levels, number (0), number (255)), UINT8);
}

Vast.GraphExecutor make_simulation () throws Error {
    var graph = new Vast.Graph ();
    var u = graph.add_input ("u", FLOAT32, { SIDE, SIDE });
    var v = graph.add_input ("v", FLOAT32, { SIDE, SIDE });
    var feed = graph.add_input ("feed", FLOAT32, {});

    graph.begin ();
    for (int step = 0; step < STEPS_PER_FRAME; step++)
        react (u, v, feed);
    graph.add_output ("pixels", paint (v));
    graph.end ();

    var food = new float[SIDE * SIDE];
    var seeds = new float[SIDE * SIDE];
    for (int i = 0; i < food.length; i++) {
        food[i] = 1;
        seeds[i] = (i / SIDE % 96) / 8 == 5 && (i % SIDE % 96) / 8 == 5 ? (float) Random.double_range (0, 0.5) : 0;
    }

    var executor = new Vast.GraphExecutor (graph, null);
    executor.set_input ("u", new Vast.Array.from_data (null, FLOAT32, { SIDE, SIDE }, (uint8[]) food));
    executor.set_input ("v", new Vast.Array.from_data (null, FLOAT32, { SIDE, SIDE }, (uint8[]) seeds));
    return executor;
}

class PatternWindow : Gtk.ApplicationWindow {
    Gtk.Picture picture = new Gtk.Picture () { vexpand = true };
    Gtk.Scale feed = new Gtk.Scale.with_range (HORIZONTAL, 0.02, 0.06, 0.001) { hexpand = true };
    Gtk.Label status = new Gtk.Label ("Compiling") { width_chars = 12 };
    Cancellable closing = new Cancellable ();

    public PatternWindow (Gtk.Application application) {
        Object (application: application, title: "Patterns", default_width: 560, default_height: 600);

        var controls = new Gtk.Box (HORIZONTAL, 8) { margin_start = 8, margin_end = 8 };
        controls.append (new Gtk.Spinner () { spinning = true });
        controls.append (new Gtk.Label ("Feed"));
        controls.append (feed);
        controls.append (status);
        feed.set_value (0.037);

        var column = new Gtk.Box (VERTICAL, 0);
        column.append (picture);
        column.append (controls);
        child = column;

        close_request.connect (() => {
            closing.cancel ();
            return false;
        });
        animate.begin ();
    }

    /* Lets GTK draw a frame, so that the simulation runs no faster than the screen. */
    async void wait_for_frame () {
        add_tick_callback (() => {
            wait_for_frame.callback ();
            return Source.REMOVE;
        });
        yield;
    }

    async void animate () {
        try {
            var simulation = make_simulation ();
            for (int frame = 1; frame <= n_frames; frame++) {
                simulation.set_input ("feed", number (feed.get_value ()));
                yield simulation.run_async (closing);

                var pixels = simulation.get_output ("pixels").to_bytes ();
                picture.paintable = new Gdk.MemoryTexture (SIDE, SIDE, R8G8B8, pixels, 3 * SIDE);
                status.label = "Step %d".printf (frame * STEPS_PER_FRAME);
                yield wait_for_frame ();
            }
            close ();
        } catch (IOError.CANCELLED error) {
        } catch (Error error) {
            status.label = error.message;
        }
    }
}

/* The window closes after so many frames, if the command line gives a number. */
int n_frames = int.MAX - 1;

int main (string[] args) {
    var application = new Gtk.Application (null, NON_UNIQUE);

    application.activate.connect (() => new PatternWindow (application).present ());
    if (args.length > 1)
        n_frames = int.parse (args[1]);
    return application.run ();
}
