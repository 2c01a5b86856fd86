"""Kinds of space by name. Each is imported when it is first needed."""

from pkgutil import resolve_name

from distcomp.spaces.protocol import SpaceKind

SPACES = {
    "svd": "distcomp.spaces.svd:Svd",
    "nnse": "distcomp.spaces.nnse:Nnse",
    "nmf": "distcomp.spaces.nmf:Nmf",
    "slots": "distcomp.spaces.slots.kind:SlotSpace",
    "joint": "distcomp.spaces.joint:Joint",
    "encoder": "distcomp.spaces.encoder:Encoded",
}


def space_kind(name: str) -> type[SpaceKind]:
    kind: type[SpaceKind] = resolve_name(SPACES[name])
    return kind
