"""The hook through which a value of a low layer, such as an instance or a trace, gets its picture in Jupyter.

Pictures are made in `views/`, which these layers must not import. So the package supplies the function as it loads.
"""

from collections.abc import Callable

markup: Callable[[object], str | None]
"""SVG or HTML for the value, or None if it is better shown as text."""
