"""Write two outcomes of one file as git's conflict markers, around only what differs."""

from memtui.changes.align import align
from memtui.notes.block import Block
from memtui.notes.document import Document


def mark(a: Document, b: Document, labels: tuple[str, str], size: int) -> bytes:
    model = a if a.data else b
    newline = model.newline

    def text(blocks: list[Block]) -> str:
        return "".join(block.raw + block.gap for block in blocks)

    def closed(lines: str) -> str:
        return lines if not lines or lines.endswith(("\n", "\r")) else lines + newline

    def hunk(ours: str, theirs: str) -> str:
        first, second = (" ".join(label.split()) for label in labels)
        return (
            f"{'<' * size} {first}{newline}{closed(ours)}{'=' * size}{newline}"
            f"{closed(theirs)}{'>' * size} {second}{newline}"
        )

    written = ""
    i = j = 0
    for x, y, length in [*align(a.blocks, b.blocks), (len(a.blocks), len(b.blocks), 0)]:
        if i < x or j < y:
            # The blank lines on either side go inside the markers only where they differ.
            gaps = [side.blocks[n - 1].gap if n else "" for side, n in ((a, i), (b, j))]
            ours, theirs = text(a.blocks[i:x]), text(b.blocks[j:y])
            if gaps[0] != gaps[1]:
                written, ours, theirs = (
                    written.removesuffix(gaps[0]),
                    gaps[0] + ours,
                    gaps[1] + theirs,
                )
            after = a.blocks[x - 1].gap if ours and theirs else ""
            after = after if after and after == b.blocks[y - 1].gap else ""
            written = closed(written) + hunk(ours.removesuffix(after), theirs.removesuffix(after))
            written += after
        written += text(a.blocks[x : x + length])
        i, j = x + length, y + length
    return model.encoding.encode(written)
