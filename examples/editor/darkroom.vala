/* The array work of the photo editor. None of it blocks the main loop. */

struct Adjustments {
    double blur;      /* the Gaussian's deviation, in pixels */
    double sharpness; /* the amount of the unsharp mask */
    double black;
    double white;
    double gamma;
}

delegate void Job () throws Error;

/* Graphs have run_async, and files need a thread. */
async void in_thread (owned Job job) throws Error {
    Error? failure = null;

    new Thread<void> ("files", () => {
        try {
            job ();
        } catch (Error error) {
            failure = error;
        }
        Idle.add (in_thread.callback);
    });
    yield;
    if (failure != null)
        throw failure;
}

Vast.Array gaussian (Vast.Array picture, double sigma) throws Error {
    return Vast.ndimage_gaussian_filter (picture, { sigma, sigma, 0 }, null, 4, null, "nearest", null, INVALID);
}

/* Takes and gives values in 0..1. A pixel here stands for `scale` pixels of the photograph each way. */
Vast.Array adjust (Vast.Array picture, Adjustments with, int scale) throws Error {
    var soft = gaussian (picture, with.blur / scale);
    var softer = gaussian (soft, with.sharpness > 0 ? 2.0 / scale : 0);
    var sharp = soft.plus (soft.minus (softer).times (with.sharpness));
    var levels = Vast.evaluate ("clip((sharp - black) / maximum(white - black, 1 / 255), 0, 1)",
                                "sharp", { sharp }, "black, white", { with.black, with.white });

    return with.gamma == 1 ? levels : levels.pow (1 / with.gamma);
}

class Darkroom {
    const int PREVIEW_SIDE = 1024;

    Vast.Array photo; /* (height, width, channels), of uint8 or uint16 */
    Vast.Array small; /* the same in 0..1, reduced for the screen */
    int scale;

    public int width { get { return (int) photo.get_shape ()[1]; } }
    public int height { get { return (int) photo.get_shape ()[0]; } }
    int n_channels { get { return (int) photo.get_shape ()[2]; } }
    bool has_alpha { get { return n_channels % 2 == 0; } }
    int top { get { return photo.get_dtype () == UINT8 ? uint8.MAX : uint16.MAX; } }

    public static async Darkroom open (File file) throws Error {
        var darkroom = new Darkroom ();

        yield in_thread (() => darkroom.load (file));
        return darkroom;
    }

    void load (File file) throws Error {
        photo = Vast.load_image (file, null);
        if (photo.get_rank () == 2)
            photo = photo.index ("..., None");
        if (n_channels > 4)
            throw new IOError.NOT_SUPPORTED ("The picture has %d channels", n_channels);
        if (photo.get_dtype () != UINT8 && photo.get_dtype () != UINT16)
            photo = Vast.evaluate ("uint16(65535 * ((float32(p) - min(p)) / (float32(max(p)) - min(p))))", "p", { photo });

        scale = int.min ((int.max (width, height) - 1) / PREVIEW_SIDE + 1, int.min (width, height));
        small = reduce (photo.astype (FLOAT32)).over (top);
        small.get_device ().synchronize ();
    }

    /* The mean of each square of `scale` pixels a side. */
    Vast.Array reduce (Vast.Array picture) throws Error {
        int rows = height / scale, columns = width / scale;
        var whole_squares = picture.index (@":$(rows * scale), :$(columns * scale)");
        var squares = Vast.reshape (whole_squares, { rows, scale, columns, scale, -1 }, IF_NEEDED);

        return Vast.mean_over (squares, { 1, 3 }, false);
    }

    Vast.Array adjust_colours (Vast.Array picture, Adjustments with, int scale) throws Error {
        if (!has_alpha)
            return adjust (picture, with, scale);
        return Vast.concat ({ adjust (picture.index ("..., :-1"), with, scale), picture.index ("..., -1:") }, 2);
    }

    /* Gives 8-bit RGB or RGBA. */
    Vast.Array to_screen (Vast.Array picture) throws Error {
        var levels = picture.times (255).round ().astype (UINT8);

        return n_channels > 2 ? levels : Vast.evaluate ("concat((p[..., :1], p[..., :1], p), axis=2)", "p", { levels });
    }

    delegate Vast.Array Recipe (Vast.Array input) throws Error;

    /* Recording only lists the calls. A worker plans and runs them. */
    static async Vast.Array run (Vast.Array input, owned Recipe recipe, Cancellable? cancellable) throws Error {
        var graph = new Vast.Graph ();

        graph.begin ();
        try {
            graph.add_output ("output", recipe (graph.add_input ("input", input.get_dtype (), input.get_shape ())));
        } finally {
            try {
                graph.end ();
            } catch (Error error) {
                assert_not_reached ();
            }
        }

        var executor = new Vast.GraphExecutor (graph, null);
        executor.set_input ("input", input);
        yield executor.run_async (cancellable);
        return executor.get_output ("output");
    }

    /* A quick picture for the screen, from the reduced photograph. */
    public async Vast.Array draft (Adjustments with, Cancellable cancellable) throws Error {
        return yield run (small, (p) => to_screen (adjust_colours (p, with, scale)), cancellable);
    }

    /* The exact one, from every pixel. */
    public async Vast.Array proof (Adjustments with, Cancellable cancellable) throws Error {
        return yield run (photo, (p) => to_screen (reduce (develop (p, with))), cancellable);
    }

    public async void save (Adjustments with, File file) throws Error {
        var result = yield run (photo, (p) => develop (p, with).times (top).round ().astype (p.get_dtype ()), null);

        yield in_thread (() => Vast.save_image (file, result));
    }

    Vast.Array develop (Vast.Array pixels, Adjustments with) throws Error {
        return adjust_colours (pixels.astype (FLOAT32).over (top), with, 1);
    }
}
