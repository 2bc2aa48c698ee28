"""Tables of numbers, as people and spreadsheets save them."""

import itertools
import os
import sys

import numpy as np
import pytest
from gi.repository import Gio, Vast
from support import DTYPES, HILLSHADE, assert_same, read_png, run_command
from workloads import hillshade

import vast

NAN = float("nan")
TABLE = [[1.5, -2, 3000], [4, 0.25, 6]]


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, **options):
        (tmp_path / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return vast.loadtxt(tmp_path / "table.csv", **{"ndmin": 2} | options)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,3e3\n4,.25,6",
        "1.5, -2, 3000\r\n\r\n+4, 0.25, 6.\r\n",
        "1,5;-2;3000\r4;0,25;6\r",
        "1,5\t-2\t3,0E3\n4\t0,25\t6\n",
        "  1,5  -2 3000\n  4  0,25 6  # the last\n",
        "1.5 \t-2 \t0.3D+04\n4 \t.25 \t6\n",
        '"1,5","-2","3.000,0"\n"4","0,25","6"\n',
        '1.5,\u22122,"3,000.0"\n4,0.25,6\n',
        "\ufeffa,b,c\n1.5,-2,3000,\n,,,\n4,0.25,6,\n",
        "Results of run 7, 2024\nOperator;12\n\nx;y;z\nm;m;s\n1,5;-2;3000\n4;0,25;6\n",
        "Run 7 of 2024\n# x y z\n1.5 -2 3000\n# 1 2 3\n4 0.25 6\n",
        'sep=;\n;"a\n(m)";"b;c";d\n;1.5;-2;3000\n;4;0.25;6\n',
        "col 1\tcol 2\tcol 3\n1.5\t-2\t3000\n4\t0.25\t6\n".encode("utf-16"),
        "µ,°C,é\n1.5,-2,3000\n4,0.25,6\n".encode("cp1252"),
    ],
)
def test_each_spelling_gives_the_same_table(text, read):
    assert_same(read(text), TABLE)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1,2\n3,4\n", {}, [[1, 2], [3, 4]]),
        (",2,NA\n#N/A,,inf\n", {}, [[NAN, 2, NAN], [NAN, NAN, np.inf]]),
        ("a\tb\tc\n1\t\t\n\t5\t\n", {}, [[1, NAN, NAN], [NAN, 5, NAN]]),
        ("height\n1,5\n2\n", {"decimal": ","}, [[1.5], [2]]),
        ("1,05\n2,10\n", {"delimiter": ","}, [[1, 5], [2, 10]]),
        ("1,234\t5\n", {"decimal": "."}, [[1234, 5]]),
        ("1,234;5\n", {}, [[1.234, 5]]),
        (
            'day,x,y\n2024-01-02 10:00,1,2\n"May 1, 2024",3,4\n',
            {"usecols": ["y", 1]},
            [[2, 1], [4, 3]],
        ),
        ("name,x\nfirst,\nsecond,2\n", {"usecols": -1}, [[NAN], [2]]),
        ("city,2020,2021\nOslo,1,2\n", {"usecols": "2021"}, [[2]]),
        ('a\n1.0\n""\n3.0\n', {}, [[1], [NAN], [3]]),
        (",0,1\n0,1.5,2\n1,3,4\n", {}, [[0, 1.5, 2], [1, 3, 4]]),
        ("Na,K\n1/s,1/m\n1,2\n\x1a", {}, [[1, 2]]),
        ("colour,v\n#ff0000,1\nblue,3\n", {"usecols": "v"}, [[1], [3]]),
        ('"a" "b"\n"1" 1.5 7\n"2" 3 4\n', {"usecols": "a"}, [[1.5], [3]]),
        ("# columns: x y z\n1 2 3\n", {"usecols": "y"}, [[2]]),
        ("# x y\n# made today\n1 2\n", {"usecols": "y"}, [[2]]),
        ("My own results\nx y z\n1 2 3\n", {"usecols": "z"}, [[3]]),
        ('a,b\n"1,234.5",2\n"2,500",3\n', {}, [[1234.5, 2], [2500, 3]]),
        ("Station;Oslo\nYear;2024\n\nx;y\n1;2\n3;4\n5;6\n", {}, [[1, 2], [3, 4], [5, 6]]),
        ("T,B\nK,T\n300,2\n310,5\n", {"usecols": "T"}, [[300], [310]]),
        ("A,B,I\nV,V,A\n1,2,3\n", {"usecols": ["A", "B"]}, [[1, 2]]),
        ('"x"\t"y"\n"1"\t1.5\t10\n"2"\t2.5\t20\n', {"usecols": "y"}, [[10], [20]]),
        ("a b\n1 1.5 7\n2 3 4\n", {"usecols": "a"}, [[1.5], [3]]),
        ("12:00,\n12:01,4\n12:02,5\n", {"usecols": 1}, [[NAN], [4], [5]]),
        ("Rain,\nday,mm\nMon,4\nTue,<NA>\n", {"usecols": 1}, [[4], [NAN]]),
        (",0,1\n2020-01-01,5,6\n2020-01-02,7,8\n", {"usecols": [1, 2]}, [[5, 6], [7, 8]]),
        ("t,T °C\n1,2\n".encode("cp1252"), {"usecols": "T °C"}, [[2]]),
        ("Results\n1 234\n2 56\n", {}, [[1, 234], [2, 56]]),
        ("0,1\n5,6\n", {"skiprows": 1}, [[5, 6]]),
        ("Report,\n,\n1.5,2\n", {}, [[1.5, 2]]),
        ("x,y\nm,m\n1,2\n", {}, [[1, 2]]),
        ("Place,,Air\nx,y,T\n[m],[m],°C\n1,2,3\n", {"usecols": "T"}, [[3]]),
        ("x  y\n-----\n1  2\n", {}, [[1, 2]]),
        ("温度,湿度\n1,2\n", {"usecols": "湿度"}, [[2]]),
        ("a\tb\n\t2,25\n", {}, [[NAN, 2.25]]),
        ("label,a\nRun # 1,2.5\nRun 2,3.5\n", {"usecols": "a"}, [[2.5], [3.5]]),
        ("id,v\n#1,2.5\n3,4.5\n", {"usecols": "v", "comments": None}, [[2.5], [4.5]]),
        ("id,v\n#1,2.5\n3,4.5#?\n", {"usecols": "v", "comments": "#"}, [[4.5]]),
        ("% 1 2\n3 4 % 5\n", {"comments": "%"}, [[3, 4]]),
        ("a,b\nlow,high\n1,2\n", {"header": 2, "usecols": "b"}, [[2]]),
        ("c,1960,1961\nN,4.8,4.6\n", {"header": 1, "usecols": -1}, [[4.6]]),
        ("rent,2000\nfood,300\n", {"header": 0, "usecols": 1}, [[2000], [300]]),
        ("1,2\n,\n3,4\n,\n", {"empty_rows": "skip"}, [[1, 2], [3, 4]]),
        ("1,2\n,\n\n3,4\n", {"empty_rows": "keep"}, [[1, 2], [NAN, NAN], [3, 4]]),
        ("day,v\nMon,2\n,\nTue,4\n", {"usecols": "v"}, [[2], [4]]),
        ("1\n2\n", {"ndmin": 0}, [1, 2]),
        ("1 2\n3 4\n", {"unpack": True}, [[1, 3], [2, 4]]),
    ],
)
def test_gaps_and_options(text, options, expected, read):
    assert_same(read(text, **options), np.array(expected, float))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("height\n1,5\n2,5\n", {}, "line 2: it is ambiguous whether the comma"),
        ("1,5\n2,05\n", {}, "line 1: it is ambiguous"),
        ("a\tb\n1\t1,234\n", {}, r"line 2, column 2 \(b\): '1,234' is ambiguous"),
        (
            "1.5;2\n3;4,5\n",
            {},
            "line 2, column 2: '4,5' is a number only with another decimal mark",
        ),
        ("1,2,3\n\n4,5\n6,7,8\n", {}, "line 3 has 2 columns, but line 1 has 3"),
        ("1,2x,3\n4,5,6\n", {}, "line 1, column 2: '2x' is not a number"),
        ("1O\n2\n", {}, "line 1, column 1: '1O' is not a number"),
        ("a,b\n#DIV/0!,2\n3,4\n", {}, "line 2, column 1 .a.: '#DIV/0!' is not a number"),
        ('"a\nb",c\n1,2\nTotal,2\n', {}, "line 4, column 1"),
        ("d,a,b\nMon,1\nTue,2,3\nWed,4,5\n", {"usecols": "a"}, "line 2 has 2 columns"),
        ("Smith, J,1,2\nLee,3,4\nKo,5,6\n", {"usecols": 2}, "line 1 has 4 columns"),
        ("id,c\nA,<0.1\nB,n.d.\nC,0.5\n", {"usecols": "c"}, "line 2, column 2"),
        ("id,c\nB,n.d.\nC,0.5\n", {"usecols": "c"}, "line 2, column 2"),
        ("a,b\n-,-\n-,-\n1,2\n", {}, "line 2, column 1"),
        ("a;b\n1;2\n#NV;3\n4;5\n", {}, "line 3: it is ambiguous whether this is a comment"),
        ("amount\n1,234.50\n12,500.00\n", {}, "line 2: it is ambiguous"),
        ("a;b\n1.234;2,5\n2.500;3\n", {"usecols": "a"}, "line 2, .* '1.234' is ambiguous"),
        (
            "Data 2024\n1 2\n3 4\n",
            {"usecols": 1},
            "line 1: it is ambiguous whether this is a header",
        ),
        ("Values of x\nx y z\n1 2 3\n", {"usecols": "x"}, "line 2, .* set header"),
        ("T RH\n21.5 40 OK\n22.5 41 OK\n", {"usecols": "T"}, "no column 'T'"),
        ("v\nOVER\n4\n6\n", {}, "line 2, column 1 .v.: 'OVER' is not a number"),
        ("a,b\nwait,wait\nwait,wait\n4,5\n", {}, "line 2, column 1"),
        ("Mon,\nTue,4\nWed,5\n", {"usecols": 1}, "line 1: it is ambiguous whether this is a"),
        ("a\n1 234,5\n2 999,5\n", {}, "line 2: it is ambiguous whether the space"),
        ('v\n"1,234,567"\n', {}, "line 2, .* thousands grouped; give the decimal mark"),
        ("a,b\n1,2\n,\n3,4\n", {}, "line 3: it is ambiguous .* empty cells"),
        ('n,v\nA,1\n",2\n",3\n', {"usecols": "v"}, "line 3: a quote joins lines"),
        ("1,2\n\nx,y,z\n1,2,3\n4,5,6\n", {}, "line 1 has 2 columns"),
        ("Country,Code,1960,1961\nNorth,NNN,4.8,4.6\n", {"usecols": [2, 3]}, "line 1: .*header"),
        ("2theta,I\nlow,high\n1,2\n", {}, "line 2, column 1"),
        ("Country,1960,1961\nNorth,,\nSouth,3,4\n", {"usecols": [1, 2]}, "line 1: .*header"),
        ("2019,2020\n7,8\n", {}, "line 1: it is ambiguous whether this is a header"),
        ("sample,400,450,500\nA,0.1,0.2,0.3\n", {"usecols": -1}, "line 1: .*header"),
        ("a,b\n", {}, "no row of numbers"),
        ("", {}, "no row of numbers"),
        (b"1,2\0", {}, "not text"),
        ("1,2.5\n", {"dtype": "int32"}, "line 1, column 2: '2.5' is not a whole number"),
        ("1;\n2;3\n", {"dtype": "int32"}, "line 1, column 2: '' is missing"),
        ("256\n", {"dtype": "uint8"}, "'256' is out of range"),
        ("18446744073709551616\n", {"dtype": "uint64"}, "is out of range"),
        ("a,b\n1,2\n", {"usecols": "c"}, "no column 'c'; its header has a, b"),
        ("1,2\n", {"delimiter": "1"}, "a delimiter is one"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, options, message, read):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
def test_a_row_below_the_header_is_read_or_refused_by_its_line(delimiter, read):
    odd_values = ["missing", "?", "-", "x", "broken", "n.d.", "<0.1", "M", "#REF!", "7"]
    for position, label, value in itertools.product(range(3), ["A", "#1", "#a", "1"], odd_values):
        rows = [["P", "1", "2"], ["Q", "3", "4"]]
        rows.insert(position, [label, value, value])
        text = "\n".join(delimiter.join(row) for row in [["id", "a", "b"], *rows])
        if value == "7" and "#" not in label:
            assert read(text, usecols=["a", "b"]).shape == (3, 2), text
        else:
            with pytest.raises(ValueError, match=rf"line {position + 2}\b"):
                read(text, usecols=["a", "b"])


def test_numbers_round_as_python_rounds_them(read):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=4000) * 10.0 ** rng.integers(-30, 30, 4000)
    texts = [f"{x:.{i % 20}{'ef'[i % 3 == 0]}}" for i, x in enumerate(numbers)]
    texts += ["-0.0", "9007199254740993", "1e23", "18446744073709551617", "1e-4294967296"]
    expected = np.array([[float(text)] for text in texts])
    assert np.asarray(read("\n".join(texts))).tobytes() == expected.tobytes()


@pytest.mark.parametrize(("end", "encoding"), [("\r\n", "utf-8"), ("\r", "utf-16")])
def test_rows_are_whole_across_the_reads_of_a_long_file(end, encoding, read):
    rows = [f'"a{end}{"b" * (i % 7)}",{i}' for i in range(100_000)]
    assert_same(read(end.join(rows).encode(encoding), usecols=1)[:, 0], np.arange(1e5))
    with pytest.raises(ValueError, match="line 200001, column 2"):
        read(end.join([*rows, "c,d"]).encode(encoding), usecols=1)


def test_a_column_that_is_filled_only_late_is_not_dropped(read):
    text = "1,\n" * 2000 + "2,3\n"
    with pytest.raises(ValueError, match="line 2001 fills a column"):
        read(text)
    assert read(text, usecols=[0, 1])[-1].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("piece", "message"), [(b",", "more than 1048576 columns"), (b"1" * 20, "longer than 32 MiB")]
)
def test_a_line_beyond_the_limits_is_refused(piece, message, read):
    with pytest.raises(ValueError, match=f"line 2 .*{message}"):
        read(b"a,b\n" + piece * 2_000_000)


def test_ctrl_c_interrupts_a_table_that_never_ends(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    program = f"""
import contextlib, os, signal, threading, vast
signal.signal(signal.SIGINT, signal.default_int_handler)
def feed():
    with contextlib.suppress(BrokenPipeError), open("{tmp_path}/pipe", "wb") as pipe:
        for count in range(10_000):
            pipe.write(b"1,2\\n" * 10_000)
            if count == 20:
                os.kill(os.getpid(), signal.SIGINT)
        print("read to the end")
threading.Thread(target=feed).start()
try:
    vast.loadtxt("{tmp_path}/pipe", device="cpu")
except KeyboardInterrupt:
    print("interrupted")
"""
    assert run_command(sys.executable, "-c", program).stdout == "interrupted\n"


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_saved_table_reads_back_exactly(dtype, tmp_path):
    noise = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 256, (40, 24), "uint8")
    host, path = noise.view(dtype), tmp_path / "table.csv"
    vast.savetxt(path, vast.asarray(host), header="My results\n1,2")
    assert_same(vast.loadtxt(path, dtype), host)
    assert_same(np.loadtxt(path, dtype, delimiter=","), host)


def test_a_reader_lists_the_names_of_its_columns(tmp_path):
    np.savetxt(tmp_path / "a.txt", TABLE, header="x y z")
    reader = Vast.TableReader.new()
    reader.add_column(2)
    reader.add_named_column("x")
    table = reader.read(Gio.File.new_for_path(str(tmp_path / "a.txt")), None, vast.float32)
    assert (reader.list_names(), table.tolist()) == (["z", "x"], [[3000, 1.5], [6, 4]])


def test_the_command_reads_chosen_columns_and_writes_a_table(tmp_path):
    heights = np.random.default_rng(0).integers(0, 999, (6, 5)) / 4
    rows = [";".join(["row", *map(str, row)]).replace(".", ",") for row in heights]
    (tmp_path / "in.csv").write_text("\n".join(["name;a;b;c;d;e", *rows]))
    files = ["--in", f"elevation={tmp_path}/in.csv:a,3,c,-1", "--out", f"shade={tmp_path}/out.tsv"]
    result = run_command("vast", "run", HILLSHADE, *files)
    assert result.returncode == 0, result.stderr
    expected = hillshade(np, heights[:, [0, 1, 2, 4]])
    assert_same(np.loadtxt(tmp_path / "out.tsv", "float32", delimiter="\t"), expected, atol=1e-6)


def test_the_command_takes_the_options_of_tables_and_pictures(tmp_path):
    vast.record(lambda x: {"y": x}, x=(vast.float32, (None, None))).save(tmp_path / "same.json")
    (tmp_path / "in.csv").write_text("id,2020,2021\n#1,0,2\n,,\n#2,10,20\n")
    files = ["--in", f"x={tmp_path}/in.csv:2,3", "--out", f"y={tmp_path}/out.png"]
    options = ["--header", "1", "--comments", "none", "--empty-rows", "keep", "--range"]
    command = ["vast", "run", tmp_path / "same.json", *files, *options]
    assert run_command(*command, "0,10").returncode == 0
    assert read_png(tmp_path / "out.png").tolist() == [[0, 51], [0, 0], [255, 255]]
    assert run_command(*command, "10").returncode == 2
