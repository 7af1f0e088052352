"""Forests and boosting on a Dask cluster. This needs the `dask` extra: `pip install "hornbeam[dask]"`."""

try:
    from hornbeam.dask._fit import fit
    from hornbeam.dask._predict import predict
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'hornbeam.dask needs {error.name}. Install it with: pip install "hornbeam[dask]"', name=error.name
    ) from error

__all__ = ["fit", "predict"]
