import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Vast from 'gi://Vast?version=1.0';

function expect(actual, expected) {
    if (actual !== expected)
        throw new Error(`expected ${expected}, not ${actual}`);
}

const graph = Vast.Graph.new();
graph.begin();
const input = graph.add_input('x', Vast.DType.FLOAT32, [-1]);
graph.add_output('y', Vast.multiply(input.index('::-1'), Vast.Array.new_double(2.5)));
graph.end();

const bytes = new GLib.Bytes(new Uint8Array(new Float32Array([1, 2, 3]).buffer));
const executor = Vast.GraphExecutor.new(graph, null);
executor.set_input('x', Vast.Array.new_for_bytes(bytes, Vast.DType.FLOAT32, [3]));

let result = null;
executor.run_async(new Gio.Cancellable(), (_executor, finished) => {
    result = finished;
});
while (result === null)
    GLib.MainContext.default().iteration(true);
executor.run_finish(result);
expect(executor.get_output('y').to_string(), '[7.5 5.  2.5]');

let failure = null;
try {
    executor.get_output('y').index('3');
} catch (error) {
    failure = error;
}
expect(failure?.matches(Vast.Error, Vast.Error.INDEX), true);

const [values, counts] = Vast.unique_counts(Vast.concat([executor.get_output('y'), executor.get_output('y')], 0));
expect(`${values.to_string()} ${counts.to_string()}`, '[2.5 5.  7.5] [2 2 2]');
expect(Vast.unstack(values, 0).length, 3);
