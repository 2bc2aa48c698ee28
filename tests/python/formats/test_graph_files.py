import json

import numpy as np
import pytest
from gi.repository import Gio
from programs import Program
from support import HILLSHADE, ROOT, assert_same

import vast


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph.json"


def load(path):
    return vast.Graph.load(Gio.File.new_for_path(str(path)))


def save(graph, path):
    graph.save(Gio.File.new_for_path(str(path)))
    return path.read_text()


def call(graph, *inputs):
    outputs = vast.GraphExecutor.new(graph, None).call([vast.asarray(x) for x in inputs])
    return dict(zip(graph.list_outputs(), outputs, strict=True))


def document(**changes):
    inputs = [{"id": "x", "dtype": "int32", "shape": [None, 2]}]
    return json.dumps(
        {"format": "vast-graph", "version": 1, "inputs": inputs, "outputs": {}} | changes
    )


def node(op, *args, **options):
    return document(nodes=[{"id": "y", "op": op, "args": args, **options}])


@pytest.mark.parametrize("seed", range(4))
def test_a_random_program_means_the_same_after_saving(seed, path):
    program = Program(seed, length=14)
    with vast.Graph() as graph:
        inputs = [graph.add_input(f"v{i}", x.dtype, x.shape) for i, x in enumerate(program.inputs)]
        for name, result in program(vast, *inputs).items():
            graph.add_output(name, result)
    text = save(graph, path)
    actual = call(load(path), *program.inputs)
    for name, expected in program(np, *program.inputs).items():
        assert_same(actual[name], expected, name)
    assert save(load(path), path) == text


def test_numbers_constants_and_names_are_kept_exactly(path):
    numbers = [
        True,
        -(2**63),
        2**64 - 1,
        2.0,
        -0.0,
        0.1,
        1e-5,
        1e300,
        5e-324,
        np.inf,
        -np.inf,
        np.nan,
    ]
    constants = [
        np.float32([0.1, np.nan]),
        np.uint64([2**64 - 1]),
        np.array([[True]]),
        np.zeros((0, 2)),
        np.arange(5000.0)[::-1],
    ]
    with vast.Graph() as graph:
        for i, number in enumerate(numbers):
            graph.add_output(f'"\\\né{i}', vast.full((), number))
        for i, constant in enumerate(constants):
            graph.add_output(str(i), vast.asarray(constant, device="cpu"))
    assert list(json.loads(save(graph, path))["outputs"]) == graph.list_outputs()
    for actual, expected in zip(
        call(load(path)).values(), map(np.asarray, numbers + constants), strict=True
    ):
        assert_same(actual, expected)
        assert np.asarray(actual).tobytes() == expected.tobytes()


def test_a_file_of_version_1_runs():
    """The file uses every kind of entry and option. It must never be edited."""
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    outputs = call(load(ROOT / "tests/python/formats/graph-version-1.json"), x.copy())
    x[0] += [1, 2, 3]
    x[1, 0] = -1
    assert_same(outputs["spread"], x.var(axis=1, ddof=1, keepdims=True), rtol=1e-6)
    assert_same(outputs["clipped"], np.minimum(x.T.reshape(1, 6), 4).astype(np.int8))
    assert_same(
        outputs["made"],
        np.eye(2, 3, 1) + np.linspace(0, 1, 3) + np.arange(3) + np.float32([1, 2, 4]),
    )
    assert_same(outputs["limit"], np.full(2, np.inf))


def test_a_file_from_a_windows_editor_loads(path):
    path.write_bytes(
        b"\xef\xbb\xbf"
        + json.dumps(json.loads(document()), indent=1).replace("\n", "\r\n").encode()
    )
    assert load(path).list_inputs() == ["x"]


def test_every_truncation_is_refused(path):
    whole = node("add", "x", 1.5)
    for length in range(len(whole)):
        path.write_text(whole[:length])
        with pytest.raises(ValueError, match=r"graph\.json: "):
            load(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1]", "not a graph"),
        ('{"a": 1 "b": 2}', "not JSON: line 1"),
        ("[" * 100_000, "nested"),
        (document().replace("1,", '1, "version": 1,'), "the key 'version' twice"),
        (node("kernel", kernel="k"), "no kernel has the id 'k'"),
        (
            document(kernels=[{"id": "k", "source": "text"}]),
            "'k' in kernels: 'source' must be a list",
        ),
        (document() + "{}", "after the end"),
        (document(version=2, novelty=1), "version 2 of the graph format"),
        (document(input=[]), "key 'input' is not one of"),
        (document(nodes={}), "'nodes' must be a list"),
        (document(outputs={"y": "z"}), "'y' in outputs: nothing before it has the id 'z'"),
        (document(inputs=[{"id": "x", "dtype": "float", "shape": []}]), "'float' is not a dtype"),
        (document(inputs=[{"dtype": "bool", "shape": []}]), "entry 1 of inputs: 'id' is missing"),
        (document(nodes=[{"id": "x", "op": "abs", "args": ["x"]}]), "same id"),
        (
            document(constants=[{"id": "c", "dtype": "int8", "shape": [2], "values": [1]}]),
            "takes 2 bytes",
        ),
        (
            document(constants=[{"id": "c", "dtype": "int8", "shape": [], "values": [1, 2]}]),
            "more values",
        ),
        (
            document(constants=[{"id": "c", "dtype": "int8", "shape": [], "values": [1.5]}]),
            "not of the dtype",
        ),
        (node("plus", "x", 1), "'y' in nodes: there is no op 'plus'"),
        (node("add", "x"), "takes 2 args, not 1"),
        (node("add", "x", "y"), "nothing before it has the id 'y'"),
        (node("add", "x", 2**64), "beyond int64"),
        (node("add", "x", None), "not an array"),
        (node("sum", "x", axis=0), "key 'axis' is not one of .*axes"),
        (node("sum", "x", axes=[2]), "'y' in nodes: sum: axis 2 is out of range"),
        (node("sum", "x", axes=[0.5]), "list of integers"),
        (node("index", "x"), "'index' is missing"),
        (node("index", "x", index=":, 2"), "index 2 is out of range"),
        (node("index", "x", index="a"), "not an integer"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_malformed_graph_is_named(text, message, path):
    path.write_text(text)
    with pytest.raises((ValueError, TypeError, IndexError), match=rf"graph\.json: .*{message}"):
        load(path)


def test_a_value_before_the_graph_is_refused(path):
    """json-glib would take both, and leak one."""
    path.write_text("9" + HILLSHADE.read_text())
    with pytest.raises(ValueError, match="line 1 has text before the first brace"):
        vast.Graph.load(Gio.File.new_for_path(str(path)))
