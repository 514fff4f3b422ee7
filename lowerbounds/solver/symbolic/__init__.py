"""Games against weighted agents, solved on sets of positions that are kept as binary decision diagrams."""
