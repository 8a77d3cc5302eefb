import pytest

from memtui.changes.markers import marker_blocks, with_bases
from memtui.notes.document import Document

BLOCK = "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> other\n"


def blocks(text, encoding="utf-8"):
    return marker_blocks(Document("n.md", text.encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_block_is_found_however_the_file_was_saved(encoding, newline):
    (block,) = blocks(BLOCK.replace("\n", newline), encoding)
    assert (block.line, block.end_line, block.b_label) == (1, 5, "other")
    assert (block.a, block.base, block.b) == ((f"- a{newline}",), None, (f"- b{newline}",))


def test_a_base_and_longer_markers():
    (block,) = blocks("<<<<<<<<<\n=======\n||||||||| x\n- old\n=========\n>>>>>>>>>")
    assert (block.a, block.base, block.b) == (("=======\n",), ("- old\n",), ())


def test_an_underlined_heading_is_not_the_divider():
    (block,) = blocks("<<<<<<< x\nSummary\n=======\n- a\n=======\n- b\n>>>>>>> y\n")
    assert block.b == ("- b\n",)


def test_the_inner_of_two_nested_blocks_comes_first():
    (block,) = blocks(f"<<<<<<< x\n{BLOCK}=======\n- c\n>>>>>>> y\n")
    assert (block.line, block.end_line) == (2, 6)


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{BLOCK}```\n",
        f"~~~diff\n{BLOCK}~~~\n",
        "".join(f"    {line}\n" for line in BLOCK.splitlines()),
        "- Git writes `<<<<<<<`, `=======` and `>>>>>>>`\n",
        "<<<<<<< HEAD\n- half a block\n=======\n",
    ],
)
def test_quoted_or_partial_markers_are_no_block(text):
    assert blocks(text) == []


def test_each_block_gets_the_base_lines_of_its_own_place():
    second = "<<<<<<< x\n=======\n- 4, reworded\n>>>>>>> y\n"
    document = Document("n.md", f"- 1\n{BLOCK}- 3\n{second}- 5\n- later\n".encode())
    ancestor = Document("n.md", b"- 1\n- 2\n- 3\n- 4\n- 5\n")
    filled = with_bases(document, marker_blocks(document), ancestor)
    assert [block.base for block in filled] == [("- 2\n",), ("- 4\n",)]
