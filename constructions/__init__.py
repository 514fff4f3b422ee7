"""The built-in constructions, one file for each theorem. They use only the public API of `lowerbounds`."""

from lowerbounds import Construction

from .hidden_index import HiddenIndex
from .hubs import Hubs
from .layered_clique import LayeredClique
from .layered_tree import LayeredTree
from .mean_based import MeanBased
from .replicated_stars import ReplicatedStars
from .rook import Rook
from .star import Star

CONSTRUCTIONS: dict[str, type[Construction]] = {
    "star": Star,
    "layered-tree": LayeredTree,
    "layered-clique": LayeredClique,
    "replicated-stars": ReplicatedStars,
    "mean-based": MeanBased,
    "rook": Rook,
    "hubs": Hubs,
    "hidden-index": HiddenIndex,
}
