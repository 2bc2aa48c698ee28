"""Vast arrays as the chunks of Dask arrays. Importing this tells Dask about them."""

import itertools
from collections.abc import Iterable
from typing import Any

import dask.array
import dask.base
import numpy as np
from dask.array import dispatch

import vast

__all__ = ["assign_devices", "from_array"]

dask.array.register_chunk_type(vast.Array)


@dispatch.numel_lookup.register(vast.Array)
def _count(x: vast.Array, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Any:
    """Dask would count in a NumPy array, and then divide a chunk by that."""
    return vast.sum(
        vast.broadcast_to(vast.ones((), dtype=dtype, device=x.device), x.shape),
        axis=axis,
        dtype=dtype,
        keepdims=keepdims,
    )


@dispatch.nannumel_lookup.register(vast.Array)
def _count_numbers(x: vast.Array, **options: Any) -> Any:
    return vast.sum(~vast.isnan(x), **options)


dispatch.percentile_lookup.register(vast.Array, dispatch.percentile_lookup.dispatch(np.ndarray))
dispatch.empty_lookup.register(vast.Array, vast.empty)


def name_values(x: vast.Array) -> Any:
    """Equal arrays of one device get one token, as NumPy's do."""
    return "vast", str(x.device), dask.base.normalize_token(np.asarray(x))


def _upload(chunk: Any) -> vast.Array:
    return vast.asarray(chunk, device=vast.Device.get_default())


def from_array(x: Any, chunks: Any = "auto") -> Any:
    """Gives a Dask array whose chunks lie on the default device of whoever computes them.

    `x` is a Dask array, or anything that `dask.array.from_array` takes.
    """
    if not isinstance(x, dask.array.Array):
        x = dask.array.from_array(np.asarray(x) if isinstance(x, vast.Array) else x, chunks)
    elif chunks != "auto":
        x = x.rechunk(chunks)
    return x.map_blocks(_upload, meta=vast.empty((0,) * x.ndim, dtype=x.dtype))


def _take_device(spec: str) -> str:
    vast.Device.open(spec).set_default()
    return str(vast.Device.get_default())


def assign_devices(client: Any, specs: Iterable[str]) -> dict[str, str]:
    """Deals devices to the workers of each host in turn, as their defaults.

    Call it before they hold arrays. Each worker must be a process of its own. The result has the
    device of each worker's address.
    """
    workers = client.scheduler_info(n_workers=-1)["workers"]
    specs = [specs] if isinstance(specs, str) else list(specs)
    devices: dict[str, str] = {}
    if not specs:
        raise ValueError("there are no devices to assign")
    turns = {worker["host"]: itertools.cycle(specs) for worker in workers.values()}
    for address in sorted(workers, key=lambda address: str(workers[address]["name"])):
        spec = next(turns[workers[address]["host"]])
        devices |= client.run(_take_device, spec, workers=[address])
    return devices
