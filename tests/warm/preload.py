"""What the process that is forked has done beforehand."""

import gc
import importlib
import pkgutil

import regscore

for module in pkgutil.walk_packages(regscore.__path__, prefix="regscore."):
    if module.name != "regscore.pipeline.cluster":  # importing Dask would configure `logging`
        importlib.import_module(module.name)

# This loads the fonts and the templates. No table is read, since a fork would lack the threads
# that polars starts at its first use.
regscore.report([1, 2, 4], [1, 3, 5])

# In a fork, the collector would otherwise touch, and so copy, every page of these objects.
gc.freeze()
