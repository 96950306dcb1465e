"""The formulas, a file to a family. `regscore.core.catalog` finds every metric defined in them."""
