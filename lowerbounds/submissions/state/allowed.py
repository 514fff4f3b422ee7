"""The library calls that are known to keep no state, and the tests that tell a library's code from the user's.

A search may treat two equal states of a learner as one only if the learner calls nothing that has hidden state. A name
in these lists stands for all the names below it: `math` allows `math.log`. A library's function that is not listed is
taken to have state. Python code from anywhere else is analysed in the same way as the learner's own.
"""

import sys
import sysconfig
import types
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_origin

from lowerbounds.submissions.ownership import is_ours, package_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def qualified_names(**modules: str) -> frozenset[str]:
    """`qualified_names(math="exp log")` holds `math.exp` and `math.log`."""
    return frozenset(f"{module}.{name}" for module, names in modules.items() for name in names.split())


CONSTANT_NAME = qualified_names(
    builtins="getattr hasattr setattr delattr object.__setattr__", operator="attrgetter methodcaller"
)
"""Allowed in a round only with the attribute's name written out."""

SEEDED = qualified_names(random="Random", numpy="random.default_rng random.RandomState random.PCG64 random.MT19937")
"""Without a seed, these draw one from the system."""

OUTPUT = qualified_names(
    builtins="print", pprint="pprint pp", logging="debug info warning error critical exception log", warnings="warn"
)

CLOCKS = qualified_names(
    time="time time_ns perf_counter perf_counter_ns monotonic monotonic_ns process_time strftime ctime",
    datetime="datetime.now datetime.utcnow datetime.today date.today",
)

PURE = OUTPUT | SEEDED | _words(
    """abc bisect cmath collections copy dataclasses enum fractions functools graphlib heapq itertools math
    numbers operator re reprlib typing"""
) | qualified_names(
    builtins="""abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict divmod enumerate
    filter float format frozendict frozenset hash hex int isinstance issubclass iter len list map max min next object
    oct ord pow property range repr reversed round sentinel set slice sorted staticmethod str sum super tuple type
    zip""",
    contextlib="suppress nullcontext contextmanager _GeneratorContextManager",
    decimal="Decimal",
    lowerbounds="core.bits core.errors core.numbers game learners proofs solver",
    json="dumps loads",
    statistics="""LinearRegression StatisticsError correlation covariance fmean geometric_mean harmonic_mean
    linear_regression mean median median_grouped median_high median_low mode multimode pstdev pvariance quantiles stdev
    variance""",
    string="Template capwords templatelib",
    thread="allocate_lock lock",
    time="sleep",
    types="GenericAlias MappingProxyType SimpleNamespace",
    argparse="Namespace",
    numpy="""fft linalg polynomial random.Generator
    all allclose amax amin any append apply_along_axis arange argmax argmin
    argpartition argsort argwhere around array array_equal array_split asarray ascontiguousarray atleast_1d atleast_2d
    average bincount block broadcast_to choose clip column_stack compress concatenate convolve copy copyto
    count_nonzero cross cumprod cumsum delete diag diagonal diff digitize dot dtype einsum expand_dims extract eye
    fill_diagonal finfo flatnonzero flip fromiter full full_like histogram hstack identity iinfo indices inner
    insert interp intersect1d isclose isin isscalar ix_ kron lexsort linspace logspace max mean median meshgrid min
    moveaxis nan_to_num nanargmax nanargmin nanmax nanmean nanmin nansum ndarray ndenumerate ndim ndindex nonzero ones
    ones_like outer packbits pad partition percentile prod ptp put putmask quantile ravel ravel_multi_index repeat
    reshape roll round searchsorted select setdiff1d setxor1d shape size sort split squeeze stack std sum swapaxes take
    take_along_axis tensordot tile trace transpose tril triu union1d unique unpackbits unravel_index var vectorize
    vstack where zeros zeros_like""",
    networkx="""classes convert exception relabel convert_matrix.to_numpy_array convert_matrix.from_numpy_array
    generators.classic generators.ego utils.union_find utils.misc.pairwise utils.misc.arbitrary_element
    algorithms.boundary algorithms.bridges algorithms.centrality.closeness algorithms.centrality.degree_alg
    algorithms.centrality.harmonic algorithms.chordal algorithms.clique algorithms.cluster algorithms.components
    algorithms.core algorithms.covering algorithms.cuts algorithms.cycles algorithms.dag algorithms.distance_measures
    algorithms.dominance algorithms.dominating algorithms.flow algorithms.isolate algorithms.isomorphism
    algorithms.link_analysis.pagerank_alg algorithms.lowest_common_ancestors algorithms.matching algorithms.minors
    algorithms.operators algorithms.bipartite.basic algorithms.bipartite.matching algorithms.shortest_paths
    algorithms.simple_paths algorithms.traversal algorithms.tree.recognition algorithms.tree.mst.minimum_spanning_tree
    algorithms.tree.mst.maximum_spanning_tree algorithms.approximation.dominating_set
    algorithms.approximation.vertex_cover""",
)  # fmt: skip

_NOT_PURE = qualified_names(abc="get_cache_token", typing="evaluate_forward_ref get_overloads get_type_hints")
"""The exceptions in modules that are listed whole. They read a registry, or run annotations, whose code is not read."""

SETUP = CONSTANT_NAME | _words(
    "configparser csv genericpath json logging ntpath pathlib posixpath tomllib"
) | qualified_names(
    builtins="open vars",
    decimal="getcontext",
    io="open",
    networkx="readwrite",
    numpy="load loadtxt genfromtxt empty empty_like",
    os="getenv getcwd fspath makedirs",
    pickle="load",
    thread="RLock",
    threading="RLock",
)  # fmt: skip
"""These are also allowed in `__init__`, since what they return is then part of the learner's state."""

HIDDEN_ATTRIBUTES = _words(
    """tofile dump ctypes cache_info spawn seed_seq gi_frame gi_code cr_frame cr_code ag_frame ag_code tb_frame
    evaluate_value evaluate_bound evaluate_constraints evaluate_default handlers filters manager parent root
    setLevel addHandler removeHandler addFilter removeFilter getChild getChildren findCaller makeRecord"""
)
"""Attributes of allowed objects that lead to state which no fingerprint holds."""

HIDDEN_IN_SETUP = _words("__globals__ __annotate__ __value__ __bound__ __constraints__ __default__")
"""The names in double underscores that not even `__init__` may use, because they lead to code that is not read."""

FORMATTERS = _words("format format_map")
"""The methods of a string that read the attributes which the string names, as in `"{0.count}".format(x)`."""

SPECIAL_ATTRIBUTES = frozenset(
    f"__{name}__"
    for name in _words("""name qualname doc module class init post_init new call len iter next contains getitem setitem
    delitem missing eq ne lt le gt ge hash repr str and or sub add mul setattr slots match_args replace""")
)
"""The names in double underscores that a learner may use, because they give no access to hidden state."""


def full_name(value: Any) -> str:
    """Where a library defines this function or class, such as `math.log`."""
    owner = getattr(value, "__objclass__", None) or getattr(value, "__self__", None)
    module = getattr(owner if isinstance(owner, type) else value, "__module__", None) or "builtins"
    if type(value) is types.FunctionType and is_closure(value):
        return f"{value.__globals__.get('__name__')}.{value.__code__.co_qualname}"
    if module.startswith("numpy.random"):
        module = "numpy.random"
    module = {"posix": "os", "nt": "os"}.get(module, module)
    return f"{module}.{getattr(value, '__qualname__', value.__name__)}".lstrip("_")


def is_closure(function: types.FunctionType) -> bool:
    """True for a library's function that was made for its caller, and so may hold the caller's data or code."""
    home = function.__globals__.get("__name__")
    return "<locals>" in function.__qualname__ or package_of(function.__module__) != package_of(home)


def is_among(name: str, names: Collection[str]) -> bool:
    """True if the dotted name, or any prefix of it, is one of `names`."""
    parts = name.split(".")
    return any(".".join(parts[:length]) in names for length in range(1, len(parts) + 1))


def is_pure(value: Any, trusted: Collection[str]) -> bool:
    """True for a library's function or class whose results depend on its arguments alone."""
    kind, name = value if isinstance(value, type) else type(value), full_name(value)
    numeric = any(full_name(base) in ("numpy.generic", "numpy.dtype") for base in kind.__mro__)
    if full_name(kind) == "numpy.ufunc":  # `frompyfunc` makes one that hides a function
        numeric = getattr(sys.modules["numpy"], value.__name__, None) is value
    listed = kind is types.NoneType or (is_among(name, PURE) and name not in _NOT_PURE)
    return numeric or issubclass(kind, Exception) or listed or is_among(name, trusted)


@cache
def _is_standard(file: str) -> bool:
    return not is_installed(file) and Path(file).resolve().is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())


@cache
def is_installed(file: str | None) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(str(file)).parts)


def is_library(namespace: Mapping[str, Any], trusted: Collection[str] = ()) -> bool:
    """True for the globals of a module that is not analysed: ours, a trusted one, numpy, networkx or a standard one."""
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    if is_ours(name) or package_of(name) in ("numpy", "networkx") or is_among(name, trusted):
        return True
    return _is_standard(str(file)) if file else name in sys.modules and package_of(name) in sys.stdlib_module_names


def is_users(code: Any, trusted: Collection[str]) -> bool:
    """True for a function, class or module whose code is analysed, which includes most installed packages."""
    if isinstance(code, types.FunctionType | types.ModuleType):
        return not is_library(getattr(code, "__globals__", None) or vars(code), trusted)
    if not isinstance(code, type) or not written_in_python(code):
        return False
    module = sys.modules.get(code.__module__)
    if code.__module__ in ("builtins", "types", "abc"):  # what `exec` and `type()` leave there
        return getattr(module, code.__name__, None) is not code
    return module is None or not is_library(vars(module), trusted)


def is_library_code(value: Any, trusted: Collection[str]) -> bool:
    """True for a library's function or class, unless it carries data of its caller's, as a bound method does."""
    kind = type(value)
    if kind is types.FunctionType or isinstance(value, type):
        return not is_users(value, trusted) and not (kind is types.FunctionType and is_closure(value))
    if is_users(kind, trusted) or kind.__name__ in ("method", "staticmethod", "_lru_cache_wrapper"):
        return False
    owner = getattr(value, "__self__", None)
    named = callable(value) and hasattr(value, "__name__") and get_origin(value) is None  # `list[Rule]` holds `Rule`
    return named and (owner is None or isinstance(owner, type | types.ModuleType))


_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9


def written_in_python(kind: type) -> bool:
    if not kind.__flags__ & _HEAP_TYPE or kind.__flags__ & _IMMUTABLE_TYPE:
        return False
    return not isinstance(vars(kind).get("__new__"), types.BuiltinFunctionType)
