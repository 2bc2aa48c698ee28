/* Drives the window of the photo editor: opens a picture, drags the sliders, and saves.
 *
 * Usage: drive-editor PICTURE RESULT
 *
 * It prints four times in milliseconds: the main loop's longest wait without and with GTK's own painting, and how
 * long a draft and the exact picture take to appear. */

class Driver {
    EditorWindow window;
    int64 last_tick;
    int64 paint_start;
    int64 painted;
    int64 longest_wait;
    int64 longest_with_painting;

    public Driver (Gtk.Application application) {
        window = new EditorWindow (application);
        window.failed.connect ((failure) => error ("%s", failure.message));
        window.present ();
    }

    async void sleep (uint milliseconds) {
        Timeout.add (milliseconds, sleep.callback);
        yield;
    }

    async int64 wait_until_shown (bool exactly) {
        var start = get_monotonic_time ();
        var handler = window.shown.connect ((is_exact) => {
            if (is_exact == exactly)
                wait_until_shown.callback ();
        });

        yield;
        window.disconnect (handler);
        return get_monotonic_time () - start;
    }

    void watch_main_loop () {
        var clock = window.get_frame_clock ();

        clock.before_paint.connect (() => { paint_start = get_monotonic_time (); });
        clock.after_paint.connect_after (() => { painted += get_monotonic_time () - paint_start; });
        last_tick = get_monotonic_time ();
        Timeout.add (1, () => {
            var now = get_monotonic_time ();

            longest_with_painting = int64.max (longest_with_painting, now - last_tick);
            longest_wait = int64.max (longest_wait, now - last_tick - painted);
            last_tick = now;
            painted = 0;
            return Source.CONTINUE;
        });
    }

    public async void run (File picture, File result) {
        yield sleep (500);
        watch_main_loop ();
        yield window.open (picture);
        yield wait_until_shown (true);

        /* Each pause is long enough for work on the whole picture to start, which the next value cancels. */
        window.sharpness.value = 1.5;
        window.black.value = 0.1;
        window.white.value = 0.9;
        window.gamma.value = 1.25;
        for (int step = 1; step <= 40; step++) {
            window.blur.value = step / 10.0;
            yield sleep (step % 10 == 0 ? 300 : 16);
        }
        window.blur.value = 3.5;
        yield wait_until_shown (true);

        window.blur.value = 3;
        var draft = yield wait_until_shown (false);
        var exact = draft + yield wait_until_shown (true);

        yield window.save (result);
        print ("%.1f %.1f %.1f %.1f\n", longest_wait / 1e3, longest_with_painting / 1e3, draft / 1e3, exact / 1e3);
        window.close ();
    }
}

int main (string[] args) {
    var application = new Gtk.Application (null, NON_UNIQUE);
    var picture = File.new_for_commandline_arg (args[1]);
    var result = File.new_for_commandline_arg (args[2]);

    application.activate.connect (() => new Driver (application).run.begin (picture, result));
    return application.run ();
}
