/* A photo editor for GTK 4. `./dev gtk [PICTURE]` builds and runs it, as does:
 *
 *   valac --pkg vast-1.0 --pkg gtk4 darkroom.vala window.vala main.vala -o editor && ./editor
 */

int main (string[] args) {
    var application = new Gtk.Application (null, NON_UNIQUE | HANDLES_OPEN);

    application.activate.connect (() => new EditorWindow (application).present ());
    application.open.connect ((files) => {
        foreach (var file in files) {
            var window = new EditorWindow (application);

            window.present ();
            window.open.begin (file);
        }
    });
    return application.run (args);
}
