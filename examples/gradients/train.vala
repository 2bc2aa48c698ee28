/* Trains a small network to tell the two arms of a spiral apart, and draws what it has learnt.
 *
 *   valac --pkg vast-1.0 train.vala && ./train PLOT.png
 */

const int N_POINTS = 400;
const int N_HIDDEN = 48;
const int N_STEPS = 1500;
const int SIDE = 240;

Vast.Array draw_normal (int seed, int64[] shape, double deviation) throws Error {
    return Vast.random_normal (null, FLOAT32, shape, new Vast.Array.int (seed),
                               new Vast.Array.double (0), new Vast.Array.double (deviation));
}

/* A score above 0 stands for the first arm. */
Vast.Array score (Vast.Array[] weights, Vast.Array points) {
    return points.matmul (weights[0]).plus (weights[1]).tanh ().matmul (weights[2]);
}

/* One step down the gradient of the logistic loss, with momentum. */
void learn (Vast.Array[] weights, Vast.Array[] changes, Vast.Array points, Vast.Array arms) throws Error {
    var tape = new Vast.Tape ();
    Vast.Array[] variables = {};

    tape.begin ();
    foreach (var weight in weights)
        variables += tape.watch (weight);
    tape.add_output (Vast.evaluate ("mean(logaddexp(0, -arms * s))", "arms, s", { arms, score (variables, points) }));

    var gradients = tape.differentiate (false);

    for (int i = 0; i < weights.length; i++) {
        changes[i] = changes[i].times (0.95).minus (gradients[i].times (0.3));
        weights[i].update ("add", changes[i]);
    }
}

/* The colours show the scores, and the dots the points. */
Vast.Array paint (Vast.Array[] weights, Vast.Array points, Vast.Array arms) throws Error {
    var line = Vast.linspace (null, FLOAT32, -1.2, 1.2, SIDE, true);
    var grid = Vast.stack (Vast.meshgrid ({ line, line }, true), -1);
    var near = Vast.evaluate ("arms * (sum((grid[..., None, :] - p) ** 2, axis=-1) < 3e-4)",
                              "grid, p, arms", { grid, points, arms });
    var dots = near.sum (-1).clip (-1, 1);
    var shade = score (weights, grid).tanh ().times (0.3).plus (dots).clip (-1, 1);

    return Vast.evaluate ("stack((1 + minimum(s, 0), 1 - abs(s), 1 - maximum(s, 0)), axis=-1)", "s", { shade });
}

int main (string[] args) {
    if (args.length != 2) {
        printerr ("Usage: train PLOT.png\n");
        return 2;
    }
    try {
        var t = Vast.linspace (null, FLOAT32, -1, 1, N_POINTS, true);
        var arms = Vast.sign (t);
        var points = Vast.evaluate ("(t + 0.1 * sign(t))[:, None] * stack((cos(7 * t), sin(7 * abs(t))), axis=1) + noise",
                                    "t, noise", { t, draw_normal (0, { N_POINTS, 2 }, 0.03) });
        Vast.Array[] weights = {
            draw_normal (1, { 2, N_HIDDEN }, 3), draw_normal (2, { N_HIDDEN }, 2), draw_normal (3, { N_HIDDEN }, 0.1)
        };
        Vast.Array[] changes = {};

        foreach (var weight in weights)
            changes += weight.times (0);
        for (int step = 0; step < N_STEPS; step++)
            learn (weights, changes, points, arms);

        var n_right = score (weights, points).times (arms).greater (0).sum ();

        print ("%s of %d points are right\n", n_right.to_string (), N_POINTS);
        Vast.save_png_with_range (File.new_for_commandline_arg (args[1]), paint (weights, points, arms), 0, 1);
        return 0;
    } catch (Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
