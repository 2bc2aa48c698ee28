Vast.Array make_matrix () throws Error {
    float[] values = { 1, 2, 3, 4, 5, 6 };

    return new Vast.Array.from_data (null, FLOAT32, { 2, 3 }, (uint8[]) values);
}

void test_shapes_and_reductions () throws Error {
    var sums = Vast.sum_over (make_matrix (), { 1 }, true);
    var shape = sums.get_shape ();

    assert (shape.length == 2 && shape[0] == 2 && shape[1] == 1);
    assert (sums.to_string () == "[[ 6.]\n [15.]]");
}

void test_brackets_and_foreach () throws Error {
    var matrix = make_matrix ();
    var rows = "";

    assert (matrix[1, -1].to_string () == "6.0");
    assert (matrix[0][1:3].to_string () == "[2. 3.]");
    matrix[0, 0].assign (new Vast.Array.int (7));
    foreach (var row in matrix)
        rows += row.to_string ();
    assert (rows == "[7. 2. 3.][4. 5. 6.]");
    try {
        foreach (var row in matrix[0, 0])
            assert_not_reached ();
        assert_not_reached ();
    } catch (Vast.Error.TYPE error) {
        assert ("cannot be iterated" in error.message);
    }
}

void test_lists_and_several_results () throws Error {
    var rows = Vast.unstack (make_matrix (), 0);
    var joined = Vast.concat ({ rows[1], rows[0], rows[1][:2] }, 0);
    Vast.Array counts;

    assert (rows.length == 2);
    assert (Vast.unique_counts (joined, out counts).to_string () == "[1. 2. 3. 4. 5. 6.]");
    assert (counts.to_string () == "[1 1 1 2 2 1]");
    assert (joined.select ("*", { Vast.argsort (joined, 0, true)[0:2] }).to_string () == "[6. 5.]");
    assert (Vast.matmul (make_matrix (), rows[0]).to_string () == "[14. 32.]");
}

void test_linear_algebra () throws Error {
    var square = Vast.einsum ("ij,kj->ik", { make_matrix (), make_matrix () });
    Vast.Array values;

    Vast.svd (square, false, out values, null);
    assert (Vast.round (values).to_string () == "[90.  1.]");
    assert (Vast.round (Vast.solve (square, Vast.sum_over (square, { 1 }, false))).to_string () == "[1. 1.]");
    try {
        Vast.inv (Vast.zeros_like (square, INVALID));
        assert_not_reached ();
    } catch (Vast.Error.LINALG error) {
        assert (error.message == "inv: Singular matrix");
    }
}

void test_chains_and_formulas () throws Error {
    var a = make_matrix ();

    assert (a.times (1.5).minus (a[0].over (2)).sum (1).to_string () == "[ 6.  19.5]");
    assert (a.greater (2).where (a.square (), -1).clip (0, 30).astype (UINT8).max ().to_string () == "30");
    assert (a.astype (UINT8).plus (1).get_dtype () == UINT8);
    assert (Vast.evaluate ("sum(k * a[0])", "a", { a }, "k", { 0.5 }).to_string () == "3.0");
    assert (Vast.evaluate ("max(a)", "a", { a }).to_string () == "6.0");
    try {
        a.plus (a.times (a.sum (1))).sqrt ().to_string ();
        assert_not_reached ();
    } catch (Vast.Error.VALUE error) {
        assert ("multiply: the shapes" in error.message);
    }
}

void test_a_chain_stores_no_temporary () throws Error {
    var a = Vast.ones (null, FLOAT32, { 1 << 20 });
    var device = a.get_device ();

    device.synchronize ();
    var before = device.get_stats ();
    var b = a.times (1.5).minus (a.times (0.5)).plus (3).sqrt ();
    device.synchronize ();

    assert (device.get_stats ().launches == before.launches + 1);
    assert (device.get_stats ().live_bytes <= before.live_bytes + (4 << 20));
    assert (b[7].to_string () == "2.0");
}

void test_mapping () throws Error {
    var memory = new Vast.MemRef (null, 3);
    var bytes = memory.map (WRITE);
    var array = new Vast.Array.for_bytes (bytes, UINT8, { 3 });

    Memory.set (bytes.get_data (), 7, 3);
    array.index ("1:").update ("add", new Vast.Array.int (1));
    assert (bytes[0] == 7 && bytes[2] == 8);
}

void test_errors_are_caught_by_code () throws Error {
    try {
        make_matrix ().index ("2");
        assert_not_reached ();
    } catch (Vast.Error.INDEX error) {
        assert ("out of range" in error.message);
    }
}

void test_run_async_and_call () throws Error {
    var graph = new Vast.Graph ();
    graph.begin ();
    graph.add_output ("top", Vast.max (graph.add_input ("x", FLOAT32, { -1, 3 })));
    graph.end ();

    var executor = new Vast.GraphExecutor (graph, null);
    AsyncResult? result = null;
    executor.set_input ("x", make_matrix ());
    executor.run_async.begin (null, (source, finished) => result = finished);
    while (result == null)
        MainContext.default ().iteration (true);
    executor.run_async.end (result);

    assert (executor.get_output ("top").to_string () == "6.0");
    assert (executor.call ({ make_matrix ().index (":1") })[0].to_string () == "3.0");
}

/* Reverses a row of bytes on the host. */
class Reverse : Vast.Operation {
    public override bool invokev (Vast.Array[] arrays) throws Error {
        if (arrays[0].get_dtype () != UINT8)
            throw new Vast.Error.TYPE ("it takes bytes");

        var before = arrays[0].index ("::-1").to_bytes ();
        var view = arrays[0].map (WRITE);
        Memory.copy ((uint8*) view.get_data () + arrays[0].get_offset (), before.get_data (), before.length);
        return true;
    }
}

class AddTen : Vast.ClOperation {
    public AddTen () {
        Object (source: "__kernel void add (__global uchar *x, int n) { x[get_global_id (0)] += n; }");
    }

    public override bool invokev (Vast.Array[] arrays) throws Error {
        return base.invokev ({ arrays[0], new Vast.Array.int (10) });
    }
}

void test_subclasses_are_nodes_of_a_graph () throws Error {
    var graph = new Vast.Graph ();
    graph.begin ();
    var x = Vast.astype (make_matrix ().index ("0"), UINT8);
    new Reverse ().invokev ({ x });
    new AddTen ().invokev ({ x });
    graph.add_output ("y", Vast.add (x, x));
    graph.end ();

    assert (new Vast.GraphExecutor (graph, null).call ({})[0].to_string () == "[26 24 22]");
    try {
        new Reverse ().invokev ({ make_matrix () });
        assert_not_reached ();
    } catch (Vast.Error.TYPE error) {
        assert (error.message == "it takes bytes");
    }
}

delegate void Check () throws Error;

void add (string path, owned Check check) {
    Test.add_data_func (path, () => {
        try {
            check ();
        } catch (Error error) {
            Test.fail_printf ("%s", error.message);
        }
    });
}

int main (string[] args) {
    Test.init (ref args);
    add ("/vala/shapes-and-reductions", test_shapes_and_reductions);
    add ("/vala/brackets-and-foreach", test_brackets_and_foreach);
    add ("/vala/lists-and-several-results", test_lists_and_several_results);
    add ("/vala/linear-algebra", test_linear_algebra);
    add ("/vala/chains-and-formulas", test_chains_and_formulas);
    add ("/vala/a-chain-stores-no-temporary", test_a_chain_stores_no_temporary);
    add ("/vala/mapping", test_mapping);
    add ("/vala/errors-are-caught-by-code", test_errors_are_caught_by_code);
    add ("/vala/run-async-and-call", test_run_async_and_call);
    add ("/vala/subclasses-are-nodes-of-a-graph", test_subclasses_are_nodes_of_a_graph);
    return Test.run ();
}
