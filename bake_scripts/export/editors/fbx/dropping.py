"""Taking meshes or takes out of an FBX file, with all that only they used."""

from collections.abc import Collection

from .document import Element, FbxFile, children, target_of, value_of

_CONTAINERS = (b"AnimationLayer", b"CollectionExclusive", b"Collection", b"SelectionSet", b"SelectionNode")
"""Being listed in one of these is no reason to stay."""


def drop_meshes(file: FbxFile, nodes: Collection[Element]) -> None:
    """A node that has children stays, empty."""
    gone: set[int] = set()
    while leaves := {
        node.props[0]
        for node in nodes
        if node.props[0] not in gone and all(link.props[1] in gone for link in file.inputs(node, b"Model"))
    }:
        gone |= leaves
    cut = []
    for node in [each for each in nodes if each.props[0] not in gone]:
        node.props[2] = b"Null"
        cut += [*file.inputs(node, b"Geometry"), *file.inputs(node, b"Material")]
    _remove(file, gone, cut)


def drop_takes(file: FbxFile) -> None:
    _remove(file, {number for number, each in file.objects.items() if each.id.startswith(b"Animation")}, [])
    takes = file.section(b"Takes")
    takes[:] = [each for each in takes if each.id != b"Take"]


def _remove(file: FbxFile, gone: set[int], cut: list[Element]) -> None:
    links, cut_ids = file.section(b"Connections"), set(map(id, cut))
    uses: dict[int, list[Element]] = {}
    for link in links:
        source, target = file.objects.get(link.props[1]), file.objects.get(target_of(link))
        if source and source.id not in (b"Model", *_CONTAINERS) and not (target and target.id in _CONTAINERS):
            uses.setdefault(link.props[1], []).append(link)

    def is_gone(link: Element) -> bool:
        return id(link) in cut_ids or link.props[1] in gone or target_of(link) in gone

    while unused := {number for number, own in uses.items() if number not in gone and all(map(is_gone, own))}:
        gone = gone | unused
    links[:] = [link for link in links if not is_gone(link)]
    objects = file.section(b"Objects")
    objects[:] = [each for each in objects if each.props[0] not in gone]
    for number in gone:
        file.count(file.objects.pop(number).id, -1)
    for pose in file.objects_of(b"Pose"):
        pose.elems[:] = [
            each for each in pose.elems if each.id != b"PoseNode" or value_of(each, b"Node") not in gone
        ]
        for total in children(pose, b"NbPoseNodes"):
            total.props[0] = len(children(pose, b"PoseNode"))
