class EditorWindow : Gtk.ApplicationWindow {
    /* The sliders must rest this many milliseconds before the whole photograph is worked on. */
    const uint REST = 150;

    public Gtk.Adjustment blur = new Gtk.Adjustment (0, 0, 20, 0.1, 1, 0);
    public Gtk.Adjustment sharpness = new Gtk.Adjustment (0, 0, 5, 0.1, 1, 0);
    public Gtk.Adjustment black = new Gtk.Adjustment (0, 0, 1, 0.01, 0.1, 0);
    public Gtk.Adjustment white = new Gtk.Adjustment (1, 0, 1, 0.01, 0.1, 0);
    public Gtk.Adjustment gamma = new Gtk.Adjustment (1, 0.2, 3, 0.01, 0.1, 0);

    /* The picture now shows the sliders' values, from a draft or from every pixel. */
    public signal void shown (bool is_exact);
    public signal void failed (Error error);

    Gtk.Picture picture = new Gtk.Picture () { hexpand = true, vexpand = true };
    Gtk.Label status = new Gtk.Label ("Open a PNG, JPEG or TIFF") {
        xalign = 0, wrap = true, max_width_chars = 1, vexpand = true, valign = END
    };
    Gtk.Button save_button = new Gtk.Button.with_mnemonic ("_Save As…") { sensitive = false };
    Gtk.FileChooserNative? chooser;
    Darkroom? darkroom;
    Cancellable latest = new Cancellable ();

    public EditorWindow (Gtk.Application application) {
        Object (application: application, title: "Photo Editor", default_width: 860, default_height: 600);

        var open_button = new Gtk.Button.with_mnemonic ("_Open…");
        var header = new Gtk.HeaderBar ();
        header.pack_start (open_button);
        header.pack_end (save_button);
        titlebar = header;

        var panel = new Gtk.Box (VERTICAL, 4) {
            width_request = 230, hexpand = false, margin_start = 12, margin_end = 12, margin_top = 12, margin_bottom = 12
        };
        add_slider (panel, "Blur", blur);
        add_slider (panel, "Unsharp mask", sharpness);
        add_slider (panel, "Black level", black);
        add_slider (panel, "White level", white);
        add_slider (panel, "Gamma", gamma);
        panel.append (status);

        var row = new Gtk.Box (HORIZONTAL, 0);
        row.append (picture);
        row.append (panel);
        child = row;

        open_button.clicked.connect (() => choose_file (OPEN));
        save_button.clicked.connect (() => choose_file (SAVE));
        failed.connect ((error) => { status.label = error.message; });
        close_request.connect (() => {
            latest.cancel ();
            return false;
        });
    }

    void add_slider (Gtk.Box panel, string name, Gtk.Adjustment adjustment) {
        panel.append (new Gtk.Label (name) { xalign = 0 });
        panel.append (new Gtk.Scale (HORIZONTAL, adjustment) { draw_value = true, digits = 2, value_pos = RIGHT });
        adjustment.value_changed.connect (() => update.begin ());
    }

    void choose_file (Gtk.FileChooserAction action) {
        chooser = new Gtk.FileChooserNative (null, this, action, null, null) { modal = true };
        if (action == SAVE)
            chooser.set_current_name ("edited.png");
        chooser.response.connect ((response) => {
            if (response == Gtk.ResponseType.ACCEPT && action == SAVE)
                save.begin (chooser.get_file ());
            else if (response == Gtk.ResponseType.ACCEPT)
                open.begin (chooser.get_file ());
        });
        chooser.show ();
    }

    Adjustments read_sliders () {
        return { blur.value, sharpness.value, black.value, white.value, gamma.value };
    }

    public async void open (File file) {
        status.label = "Opening…";
        try {
            darkroom = yield Darkroom.open (file);
            title = file.get_basename ();
            save_button.sensitive = true;
            update.begin ();
        } catch (Error error) {
            failed (error);
        }
    }

    public async void save (File file) {
        /* Closing the window must not cut the file short. */
        var owner = application;
        owner.hold ();
        status.label = "Saving…";
        try {
            yield darkroom.save (read_sliders (), file);
            status.label = @"Saved $(file.get_basename ())";
        } catch (Error error) {
            failed (error);
        }
        owner.release ();
    }

    /* Each new value cancels the work on the one before. */
    async void update () {
        var room = darkroom;
        var with = read_sliders ();
        var own = new Cancellable ();

        latest.cancel ();
        latest = own;
        if (room == null)
            return;
        try {
            show_picture (yield room.draft (with, own), own);
            shown (false);

            Timeout.add (REST, update.callback);
            yield;
            own.set_error_if_cancelled ();
            show_picture (yield room.proof (with, own), own);
            status.label = @"$(room.width) × $(room.height) pixels";
            shown (true);
        } catch (IOError.CANCELLED error) {
        } catch (Error error) {
            failed (error);
        }
    }

    void show_picture (Vast.Array pixels, Cancellable cancellable) throws Error {
        cancellable.set_error_if_cancelled ();

        var shape = pixels.get_shape ();
        size_t stride;
        var bytes = pixels.to_pixels (out stride);
        var format = shape[2] == 4 ? Gdk.MemoryFormat.R8G8B8A8 : Gdk.MemoryFormat.R8G8B8;

        picture.paintable = new Gdk.MemoryTexture ((int) shape[1], (int) shape[0], format, bytes, stride);
    }
}
