"""The arguments with which each of NumPy's functions is compared. `comparing.py` makes the inputs.

A row names some functions, and then lists their arguments, with a semicolon after each call.

    x, y     the extremes of the dtype, with NaN and infinities if it has them, in two orders
    v, w     vectors of 4 small numbers of both signs; `up` is a rising one, and `gaps` has NaN
    m, sq    matrices of 3 by 4 and 3 by 3; `holes` has NaN; `t` has the shape (2, 3, 4)
    e, e1    empty, of the shapes (0, 3) and (0,)
    s        of rank 0
    i, k     4 indices below 3, and a mask of the shape of m
    f4, i8   vectors of 4, whose dtypes are fixed; `o` is a float64 one for `out`
    host     a NumPy vector of 4
"""

FUNCTIONS = """
sum prod nansum nanprod: x[:1]; m; m, 1; t, (0, -1), keepdims=True; e, 0; s; s, 0; m, 2; holes, 0;
    m, (0, 0); m, where=k; m, 0, where=k[:2]; v, where=k; m, initial=3; m, dtype="f8"; m, 0, out=o;
    m, 1, out=o; m, dtype="i2"; m, 1.5; m, (); host, where=k[0]; m, [0]; m, 0, None, None, True
mean var std nanmean nanvar nanstd: x[:1]; m; m, 1; t, (0, 2), keepdims=True; e, 0; e, 1; s; m, 3;
    holes, 0; holes, 1; m, where=k; m, 0, where=k; m, dtype="f8"; m, 0, out=o; m, dtype="i8"; m, ()
var std nanvar nanstd: m, ddof=1; holes, 0, ddof=2; m, 0, ddof=5; m, correction=1.5;
    m, ddof=1, correction=1; m, 0, ddof=3, where=k
max min amax amin nanmax nanmin ptp: x; m, 1; t, (0, 1), keepdims=True; e; e, 0; e, 1; s; m, -3;
    holes, 0; holes, 1; m, 0, out=o; m, ()
max min amax amin: m, initial=2; e, 0, initial=1; m, 1, initial=0, where=k; m, where=k;
    m, initial=1.5; m, initial=1000
argmax argmin nanargmax nanargmin: x; y; m, 0; t, -1, keepdims=True; m, keepdims=True; e; e, 1; s;
    m, (0, 1); m, 2; holes, 0; holes, 1
all any count_nonzero: x; m, 1; t, (0, 1), keepdims=True; e, 0; s; m, 2
all any: m, 0, where=k; m, where=False
cumsum cumprod nancumsum nancumprod: x[:2]; m; m, 0; t, -1; e, 0; e; s; s, 0; m, 2; holes, 1;
    m, 0, "f8"; v, out=o
cumulative_sum cumulative_prod: v; m; m, axis=1, include_initial=True; e, axis=0; s; v, dtype="f8"
average: m; m, 1; m, 1, i + 1; m, 0, up[:3] + 1; m, weights=k; m, 1, m[:, :1]; m, 1, i[:3];
    m, weights=i; t, (2, 1), k.T; m, 1, i * 0; m, 1, i + 1, True; m, 1, i + 1, keepdims=True; e, 0;
    m, 1, [1, 2, 3, 4]; m, returned=True; m, 1, i[:1] + 1; m, 1, 2
median nanmedian: m; m, 0; t, (0, 2), keepdims=True; e, 1; e, 0; s; holes, 0; holes, 1; m, 2; m, ();
    t[:0], 1; m, 0, o
quantile nanquantile: m, 0.3; m, [0, 0.5, 1], 1; t, [0.1, 0.9], (0, 2), keepdims=True; m, 1.5;
    holes, 0.25, 0; m, nan; m, 1; m, i / 3, 0; m, i + 0.5; e, 0.5, 1; m, 0.3, method="nearest";
    m, []
quantile: t, [[0.1], [0.9]], (0, 2), keepdims=True
percentile nanpercentile: m, 30; m, [0, 50, 100], 1; holes, (10, 75), 1; m, -1; m, 101; m, i, 0;
    s, 5
cov corrcoef: m; v; v, w; m, rowvar=False; m, v; m, v[:3]; t; m[:1], rowvar=False; holes; e1
cov: m, bias=True; m, ddof=2; m, ddof=9; m, ddof=0.5; m, fweights=i + 1; m, aweights=o;
    m, None, True, False, 2, i + 1, i; m, aweights=i - 1; m, fweights=i[:3]
bincount: i; i, v; i, minlength=6; i - 1; i, v[:2]; v * v; m; i[:0]; i, minlength=-1; k[0]
histogram: m; m, 3; m, [-2, 0, 1, 5]; m, up; m, 4, (0, 2); m, 2, density=True; m, [1, 0, 2]; m, 0;
    m, 2, (2, 1); v, 2, weights=f4; m, 2, weights=v; e; s; holes; holes, 2, (0, 3); m, "auto"
histogram2d: v, w; v, w, 3; v, f4, (2, 3); v, w, up; v, w, (up, 2); v, w, 2, [(0, 2), (-3, 1)];
    v, w, 2, None, True; v, w, 2, weights=f4; v, w[:2]; m, m; v, w, 0; v, w, [1, 0, 2]; e1, e1;
    gaps, v, (up, up); gaps, v; v, w, 2, [None, (0, 2)]
diff: x; m, 2; m, 1, 0; m, 0; m, -1; m, 9; v, prepend=0; m, append=s; m, prepend=v; e; s; m, axis=2

sort: x; m, 0; m, None; e; s; m, 2; holes; m, kind="stable"; m, kind="odd"; t, 1
argsort: up; x, stable=True; m, None, "stable"; t, 1, "mergesort"; e; s; m, 2; holes, kind="stable"
partition argpartition: up, 1; up, [0, 3]; up, 4; up, -5; up, 1.5; e1, 0
lexsort: (v, i); m; (m, k), 0; (v, i[:2]); (x, y); (v,)
searchsorted: up, x; up, m, "right"; up, 1; up, 1.5; up, 1000; up, -1; e1, v; m, 1; up, v, "up";
    up[::-1], v, sorter=[3, 2, 1, 0]; up, v, sorter=i[:2]; up, v, sorter=i + 5; up, nan; [0, 1], v
digitize: x, up; m, up[::-1]; m, up, True; m, [1, 0.5, -1], True; m, [0, 2, 1]; m, m; s, up; m, e1;
    e, [1]
unique: x; m; holes, True, True, True; e; s; m, return_inverse=True; m, axis=0;
    holes, equal_nan=False; holes, return_counts=True
unique_all unique_counts unique_inverse unique_values: up; up[:1]; e
isin: x, y[:3]; m, v; m, [1, 2.5]; m, e; s, v; holes, gaps; m, v, invert=True; m, 2; [1, 9], v
union1d intersect1d setdiff1d: m, v; x, y[:3]; v, e1; v, f4; gaps, holes; v, [1, 2]

nonzero flatnonzero argwhere: x; m; e; s; k
where: k, m, v; k, m, 0; k, 1, 2.5; k, m, f4; m; k, m; k, m, v[:3]; s, s, 1; m, np.float32(1), 2.0;
    k, host, m; k, m, None; k, [1, 2, 3, 4], m
select: [k, ~k], [m, v]; [k], [m], 7; [k], [1], 2.5; [k], [m, m]; [m], [m]; [k[0], k], [v, f4], s
take: m, [1, 7]; m, i, 0; m, -1; m, k[0, 0]; m, [12]; m, i * 9 - 9, 1, mode="wrap"; m, [1.5];
    m, i * 9 - 9, mode="clip"; m, []; e, [0], 0; m, i, 2; s, 0; m, i, out=o; m, i, mode="odd";
    host, i
take_along_axis: m, i[None], 0; m, i, None; m, i, 0; m, i[None] + 2, 0; m, k, 1; m, i[None], 2
compress: k[0], m, 1; [1, 0, 1], m; k[0], m, 0; k, m; [], v
extract: k, m; v, m; k, v
choose: i, m; i, [v, w, f4]; i, [v, w]; i, [v, w], mode="wrap"; i - 1, [v, w], mode="clip";
    k, [0, 1]
delete: m, 1; m, [0, -1], 1; m, slice(1, None), 0; m, i, 1; m, k[0], 1; m, 9, 0; m, [], 0; m, 1, 2
insert: v, 1, 1; v, -1, w; m, 1, s, 0; m, 2, v[:3], 1; m, 4, 0, 0; v, [0, 2], 1; m, 1, v, 1;
    v, 4, 1.5
ix_: i, i[:2]; k[0], [0, 1]; m; i, []
unravel_index: i, (2, 3); i * 3, (2, 3); i - 1, (2, 3); i[1], (2, 2), "F"; v * v, (9, 9); i, (0, 3);
    i, 7
ravel_multi_index: (i, i), (3, 4); (i, i), (3, 2); (i, 1), (3, 4), order="F"; (i,), (3, 4);
    (i - 1, i), (2, 2), "wrap"; (i, i), (2, 2), "clip"; (up, i), (250, 250); (i, i), (2**40, 2**40)

fill_diagonal: m, 1; m, v[:2]; sq, s; t, 1; v, 1; m.T, 1, True; sq.T, [1, 0, 1]; sq, sq[::-1]; e, 1
copyto: m, v; m, 1; m, f4; m, f4, "unsafe"; m, v, where=k; v, m; v, w, where=k; m, m[::-1]; m, 1.5;
    m, 1000; m, v, where=i; host, f4; m, i8, "unsafe", k
put: m, i, 1; m, [0, 11, 3], v[:2]; m.T, i, v; m, 12, 1; m, [-1, 13], w, "wrap"; m, 20, 1, "clip";
    m, i, []
putmask: m, k, 1; m, k, v; m, k[0], 1; m, k.T, s; m, k, 1.5
put_along_axis: m, i[None], 1, 0; m, i[None, :3].T, s, 1; m, i, 1, 0; m, i[None] + 2, 1, 0;
    m, i, 1, None

shape ndim size iscomplexobj isrealobj real imag iscomplex isreal copy: x; m.T; e; s; host
size: m, 1; m, 2
copy: m, "F"; m.T, "C"
result_type: m, 1.5; m, f4; m, "i1"; m, 1, 1j; m.dtype, s
can_cast: m, "f4"; m, "i1", "same_kind"; m, m.dtype, "no"
astype: m, "f8"; m, "i2"; m, m.dtype, copy=False; x, "c16"; x, bool; s, "f4"; m, "U3"
zeros_like ones_like: m; e; s; m, "i1"; m, shape=2; m, order="F"; host; m, float, "C", True, (1, 2)
full_like: m, 1; m, 2.5; m, v; m, s; m, 300; m, -1; m, 1, shape=3; m, v[:3]; m, 2.5, "f4"; host, s
empty_like: e; m, "i1", shape=0
reshape: m, -1; m.T, (2, 6); m, (2, -1), "F"; m, 5; m, (-1, -1); e, (3, 0); e, (-1, 0); s, ();
    m.T, -1, copy=False; m, 12, copy=True; m, 12, "A"; m, 2.0; host, (2, 2); v[::2], (2, 1)
ravel: m; m.T; m, "F"; m.T, "K"; m[:, 0]; s; e; m, "odd"; v[::-1]
transpose: t; t, (1, -1, 0); t, (0, 0, 1); t, (0, 1); s; e; host
matrix_transpose linalg.matrix_transpose: t; v; e
swapaxes moveaxis rollaxis: t, 0, 2; t, -1, 1; t, 3, 0; t, 1, 1; t, 0, -4; e, 0, 1
moveaxis: t, (0, 1), (2, 0); t, (0, 0), (1, 2)
flip: t; t, 1; t, (0, -1); t, 3; s; e
fliplr flipud: m; v; s; e
rot90: m; m, 2; m, -1; m, 4; t, 1, (2, 0); v; m, 1, (0, 0); m, 1, (0, 2)
squeeze: m[None]; m[None, :1], 0; m, 0; s; m[:1, :1]; m, 4
expand_dims: m, 0; m, (0, -1); m, 3; m, (0, 0); s, 0; s, ()
atleast_1d atleast_2d atleast_3d: s; v; m; t; v, m; e
broadcast_to: v, (2, 4); v, (4, 2); s, 3; v, 4; m, (0, 3, 4); v, -1; host, (2, 4)
broadcast_arrays: m, v; m, v[:3]; s, v, 1; m, m; e, v[:3]
split array_split: m, 2, 1; m, 3, 1; m, [1, 9]; m, 0; m, 2, 2; v, i; v, -1; e, 2; m, [2, 1], -1
hsplit vsplit dsplit: t, 2; m, [1]; v, 2; s, 1
unstack: m; t, axis=-1; s; e; v
diagonal: m; m, 1; m, -2; m, 9; t, 0, 2, 0; v; m, 0, 0, 0; e; m.T[::-1], -1
linalg.diagonal linalg.trace: m; t, offset=1; v
trace: m; m, -1; t, 1, 1, 2; v; e; m, dtype="f8"
diag diagflat: v; v, 2; v, -1; m; m, 1; t; s; e1; gaps
tril triu: m; m, 1; t, -1; v; s; e; holes, 0; m, 99
lib.stride_tricks.sliding_window_view: v, 2; m, (2, 3); m, 2, -1; m, (2, 2), (1, 1); v, 5; v, 0;
    m, 2; v, -1; v[::-1], 4

concatenate: [m, m]; (m, m), -1; [m, v]; [m, v], None; [v, f4]; [s, s]; [e, sq]; m; [m, m], 2;
    [v, v], dtype="f8"; [v, f4], dtype="i8"; [v[:2], w[:2]], out=o; [[0], v]; [v, host];
    [v, 1], None; [v, f4], casting="no"; [v, i8, f4]
stack: [v, w]; [m, m], -1; [v, m]; [s, s]; [v, f4], 2; m, 1; [v, v], dtype="c16"; [s, 1]
hstack vstack dstack column_stack: [v, w]; [m, m]; [s, s]; [m, v]; [v, f4]; [v, 300]; [t, t]; m;
    [e, e]
block: [v, w]; [[m, m], [m, m]]; [[sq, m]]; [[v], [f4]]; [s, 1, v]; [[m], [sq]]; [[v], w]; [[[v]]];
    m
append: m, v; m, m, 0; v, -1; v, [1.5]; m, v, 0; e1, s; v, []
tile: v, 2; m, (2, 1, 2); m, 0; s, 3; m, -1; e, 2; m, ()
repeat: m, 2; m, i, 1; m, [1, 0, 2], 0; m, i, 0; m, -1; m, i - 1, 1; s, 3; m, [2], 0; m, 2, 2;
    e, 2, 0
resize: v, (3, 3); m, 5; m, (0, 2); e, 3; m, -1
roll: m, 1; m, -5, 1; m, (1, 2), (0, 1); m, 1, (0, 0); m, (1, 2), 0; m, 1, 2; e, 1, 0; s, 1;
    m, (1, 2, 3), (0, 1); m, i[1], 0
fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft: m; v, 7; t, 2, 1, "ortho"; e; e, None, 0; s;
    v, 0; m, axis=2; v, norm="none"; m, norm="forward"
fft.irfft: v, 4, out=o
fft.fft2 fft.ifft2 fft.rfft2 fft.irfft2 fft.fftn fft.ifftn fft.rfftn fft.irfftn: t; m; e; v;
    t, (5, 2), (2, 0); t, axes=(1, 1); m, (-1, 3), (0, 1), "ortho"; m, (2,), (0, 1); m, axes=(0, 2)
fft.fftshift fft.ifftshift: m; t, 1; t, (0, -2); e
pad: m, 1; m, (1, 2), constant_values=3; m, ((1, 0), (0, 2)); v, 9, "wrap"; m, 7, "reflect"; m, -1;
    m, 5, "symmetric"; m, 2, "edge"; m, 1, constant_values=((1, 0), (2, 3)); m, (1, 2, 3); m, 1.5;
    e, 1; e, 1, "edge"; m, 1, "maximum"; m, 1, constant_values=1.5; m, [[1], [2]];
    v, 1, constant_values=s
meshgrid: v, i[:3]; v, w, i, indexing="ij"; v, m, sparse=True; v; v, w, copy=False; s, v;
    v, w, indexing="odd"; v, [1, 2]; v, e1

round around: m; m, 1; m * 7, -1; gaps, 2; s, 1; e; m, 1.5; v, 0, o; m, -30; m / 3, 2
fix isneginf isposinf angle sinc: m; gaps; s; e
fix isneginf isposinf nan_to_num: x
angle: m, True
clip: x, 0, 2; x, y, 1; m, None, v; m, 2, 1; m, 0.5, f4; m, -1000, 1000; m, min=1; m, None, None;
    m, v[:3], 1; s, 0, 1; m, 0; gaps, 0, 1; v, gaps, 2; v, 0, 1, o; 1, v, 2; m, np.float64(0), 1
nan_to_num: x, nan=1, posinf=2, neginf=-2; x, False; x, posinf=0; s; e
isclose allclose: x, y; x, x; x, x, equal_nan=True; m, v; m, v[:3]; m, m + 1e-9; m, 1, 0, 1; 1.0, m;
    e, e; s, s; v, host; m, inf; m, 1000
array_equal: x, x; x, x, True; m, v; m, m; e, e; v, host; s, 2; v, "text"
gradient: m; m, 2; m, 2, 0.5; v, up; v, up, edge_order=2; m, axis=-1, edge_order=2; m, 1, 2, 3; s;
    v[:1]; v, up[:3]; t, s, axis=(0, 2); v[:2], edge_order=2; v, edge_order=3; v[:2], up[:2]
trapezoid: v; m, up; m, dx=0.5, axis=0; m, i[:3]; e; v[:1]; m, axis=2; m, f4; v, dx=s
interp: m, up, v; gaps, up, v; m, up, v, -9, 9; s, up, v; 1.5, up, v; m, up[:1], v[:1];
    m, up, v[:3]; m, e1, e1; up, up, gaps; m, up, [0, inf, inf, 1]; m, [0, 1, 1, 2], v;
    [inf, -inf], up, v; e, up, v; m, m, m; m, up, v, period=3; gaps, up[:1], v[:1]
polyval: v, m; [1, 2, 3], v; v, 2; v, s; e1, v; m, v; f4, m
convolve correlate: v, w[:2]; v, w[:3], "same"; v[:2], w, "same"; v[:2], w, "full";
    v[:3], w, "valid"; v, w, "same"; v, [1, inf], "full"; [inf, 1, 2], f4, "same"; v, e1; m, v;
    v, w, "odd"; v, f4, "full"

dot inner: v, w; m, v; m, m.T; m, m; t, t.mT; t, t; m, 2; s, m; e, sq; e.T, e; v, f4; v, host; s, s
dot: m.T, v[:3], o; v, w, o
vdot outer kron: v, w; m, m; m, v; e, e; s, s; v, 2; v, f4; t, m
linalg.outer: v, w; m, v
tensordot: m, m; m, v, 1; v, w, 0; t, m, ([1, 2], [0, 1]); m, v, (0, 0); m, m, (1, 1); m, m, 3;
    e, e
linalg.tensordot linalg.matmul linalg.vecdot: m, m; sq, sq; m, v; v, w
cross linalg.cross: sq, v[:3]; sq, sq, axis=0; m, m; v[:3], f4[:3]; s, s
cross: m.T, sq[0], axisc=0; sq, sq, 0, 1
einsum: "ij,j", m, v; "ii->i", sq; "ii", sq; "ij->ji", m; "...j,kj->k...", t, m; "ij,kj->ki", m, m;
    "ij,kj,kl->li", m, m, m; "i,i", v, w; "i,j", v, f4; "ij->", m; "ii->i", m; "i->k", v;
    "ij,j", m, v[:3]; "i,i", v; "i1", m; "ij->j", m, out=o; "ij,j", m, v, dtype="c16"; m, [0, 1];
    "...j->j", m; "", s; "ij,ij->i", m, m[:1]; "ij", e; "bij,bkj->bik", t, t
linalg.norm: v; m; t; m, 1; m, inf; m, -1; m, "fro"; m, 2; v, 0; v, 3; v, -2; v, -inf; m, 1, 0; e;
    s; t, None, (2, 0), True; t, 1, (2, 0); v, "fro"; t, 1; holes, axis=1; e1, inf; m, 0;
    m, axis=(0, 0)
linalg.vector_norm: m; t, axis=(0, 1), keepdims=True; m, ord=1.5; m, axis=0, ord=inf; e, ord=3
linalg.matrix_norm: t; m, ord=1, keepdims=True; v; m, ord="nuc"
linalg.matrix_power: sq, 0; sq, 1; sq, 3; m, 2; sq, 1.5; f4[:1, None], -2
linalg.inv linalg.det linalg.slogdet linalg.cholesky: square; square[None]; square * 0; m; v;
    e[:, :0]
linalg.eigvalsh linalg.eigh linalg.eigvals linalg.eig: square; square[None]; m; v; e[:, :0]
linalg.eigvalsh: sq; sq, "U"; sq, "x"
linalg.eigvals: sq.T - sq * 2
linalg.svdvals linalg.pinv linalg.matrix_rank linalg.cond: m; m.T; square[None]; v; e
linalg.pinv linalg.matrix_rank: m, 0.5; m, rtol=0.5; m, rtol=None; t, rtol=f4[::2] / 8
linalg.cond: m, -2; square, 1; square * 0
linalg.svd: square; m, False; m, compute_uv=False; v; e; square, hermitian=True
linalg.qr: square; m[:2]; m.T[:, :2]; m.T[:, :2], "complete"; m[:2], "r"; m[:2], "raw"; v
linalg.qr: e.T, "complete"
linalg.lstsq: m.T, v; m, sq; m.T, m.T, 0.5; m, v; t, v; m, v[:3], -1; e, e1
polyfit: up, v, 1; up, m.T, 2; up, v, 1, w=i + 1; up, v, 1, full=True; up, v, -1; m, v, 1;
    up, v[:3], 1; e1, e1, 1; up, v, 0
linalg.solve: square, v[:3]; square, m; square * 0, m; square, v; m, m; square[None], sq

array asarray asanyarray ascontiguousarray asfortranarray: x; m.T; m, "f8"; s; e; [v, w]; [s, 1];
    [[s, s], [1, 2]]; [v, w[:2]]; [1, 2.5]; [[1], [2, 3]]; 3; ["a"]; []; [300], "u1"; range(3);
    2**70
array: m, copy=False; m, "c16", copy=False; v, ndmin=3; m, order="F"; m.T, order="C", copy=None;
    host
asarray: m, copy=True; m.T, order="C"; [1], copy=False
zeros ones: 3; (2, 0); (); -1; 2.5; (2, 3), m.dtype; [2], bool; (2, 3), order="F"; 2, "U1";
    i[1:3] + 1
empty: 0; (2, 0), m.dtype; -1
full: 3, 1; (2, 4), v; 3, s; 2, 2.7, m.dtype; 2, 300, m.dtype; 2, True; 2, "a"; 3, v; 2, np.int8(1)
arange: 5; 1, 5; 5, 1, -2; 0, 1, 0.25; 5, 1; 0, 5, 0; 3, dtype=m.dtype; 0, 5, 0.5, int; i[1] + 2;
    0.1, 0.4, 0.1; stop=3; 0, nan; 250, 260, dtype="u1"; 1, None, 1; np.float32(3); -3, 3, 0.7
linspace: 0, 1; 0, 1, 5, False; 1, 0, 1; 0, 1, 0; 0, 1, -1; 0, 1, 2.5; 0, 1, 3, retstep=True;
    v[0], v[1], 3; v, w, 3, axis=-1; -3, 3, 5, dtype=int; 0, 1j, 3; 0, f4, 2, True, True; 2, 2, 3
logspace: 0, 2, 3; 0, 3, 4, base=2; 0, f4, 2; 0, 2, 3, dtype=int; 1, 2, 2, False
eye tri: 3; 2, 3, 1; 3, k=-1; 0; -1; 2, dtype=m.dtype; 2, 3, 9
identity: 3; 0; 2, m.dtype
indices: (2, 3),; (2, 3), float, True; (),; (0, 2),
fromfunction: lambda a, b: a + 2 * b, (2, 3); lambda a: a // 2, (4,), dtype=int
fft.fftfreq fft.rfftfreq: 4; 5, 0.1; 1; 0; 2.5; 6, up[3]
"""

UNARY = "x; m.T; e; s; v, out=o; m, out=o; v, o; v, dtype='f8'; v, out=o, where=k[0]; host; [s, s]"
BINARY = """
    x[:, None], y; m, v; m, v[:3]; e, v[:3]; s, s; m, 2; 1, m; m, 2.5; m, -1; m, 1000; m, True;
    v, f4; i8, v; m, host; v, np.float32(2); np.int8(1), m; v, [1, 2, 3, 4]; v, w, out=o;
    s, s, out=o; v, w, out=o, where=k[0]; v, w, out=o, where=k; v, w, dtype="f8";
    v, f4, casting="no"; v, f4, out=i8; v, f4, out=i8, casting="unsafe"; v, w, out=host;
    v, w[::-1], out=w; m, None
"""
PRODUCTS = "m, v; v, w; m, m; m, m.T; t, t.mT; v[:3], m; s, v; e, sq; v, f4; m.T, v[:3], out=o"
METHODS = {
    "reduce": "m; m, 1; t, None; e; s; m, keepdims=True; m, initial=1; m, out=o; m, dtype='f8'",
    "accumulate": "v; m, 1; t; e; s; gaps; m[:1]; m, 2; v, out=o; v, dtype='f8'",
    "outer": "v, w; m, f4; s, v; v, 2",
    "at": "v, i, 1; v, i, w; m, (i, i), s; v, i + 2, 1; v, i, f4; i8, i, v; v, k[0], 1; v, 0, 1.5",
    "reduceat": "v, i",
}

# Where Vast differs on purpose. Each matches the start of a call, its dtype and the difference.
KNOWN_DIFFERENCES = [
    # The call has two faults, and Vast names the other one.
    r"fft\.rfft[2n]\(e\) complex.*: ValueError.* is not TypeError",
    # Vast has no float16, and promotes two operands together before it makes them floats.
    r"(round|around)\(.*\) bool \w+: bool.* is not float16",
    r"nextafter\(.*out=.*\) (bool|u?int8) ",
    r"\w+\(np.int8\(1\), m\) uint16 \w+: float64.* is not float32",
    # The Array API fixes these, and NumPy gives NaN or any integer.
    r"(floor_divide|divmod)\(x\[:, None\], y\) float",
    r"reciprocal\(.*\) u?int(32|64) ",
    # Which part of an infinite complex number is NaN depends on the way of computing it.
    r"(convolve|correlate)\(.*inf.*\) complex",
    r"(float_)?power\(m, 1000\) complex",
    # NumPy computes this in float64, and Vast wraps as it does for the other integers.
    r"subtract.at\(.*\) uint64 ",
    # A graph cannot know the rank, and NumPy keeps the dtype of an empty matrix.
    r"(linalg.lstsq|polyfit)\(.* call_in_graph: \w+\(\d,\) is not \w+\(0,\)",
    r"linalg.pinv\(e\) (bool|u?int)",
    # NumPy leaves the order unspecified.
    r"unique_values\(up\) u?int",
    # NumPy refuses these for the way in which it computes them.
    r"clip\(m, None, None\) bool .* is not UFuncTypeError",
    r"take\(m, i, out=o\) .* is not TypeError",
    # Vast checks each exponent, also one that no element of the result needs.
    r"power\((e, |.*where=).* ValueError\('pow: integers",
    # Both refuse these, or NumPy does without `out`.
    r"power\(m, -1\) uint.* ValueError.* is not OverflowError",
    r"ptp\(m, 0, out=o\) bool \w+: TypeError",
]
