"""The readers of Word, PDF, HTML, TEI, marked text and records."""

import copy
import datetime
import gzip
import io
import json
import sys
import zipfile

import docx
import pyarrow as pa
import pyarrow.parquet
import pypdf
import pytest
from docx.oxml import parse_xml
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from distcomp import InputError
from distcomp.corpus.files import find_files
from distcomp.corpus.raw.passages import read_passages
from distcomp.corpus.raw.texts import TextSettings, read_documents

PROSE = ["The café sold fresh bread & butter.", "A young sailor mended the harbour wall."]
ABOUT = {"author": "Jo Müller", "date": "1999-03-14"}
WORD_SPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def as_word(*paragraphs):
    """A paragraph is its text, or an element of the body."""
    document = docx.Document()
    about = document.core_properties
    about.title, about.author = "Harbour", ABOUT["author"]
    about.created = datetime.datetime(1999, 3, 14, 9)
    for paragraph in paragraphs:
        if paragraph.startswith("<"):
            (element,) = parse_xml(f"<w:body {WORD_SPACE}>{paragraph}</w:body>")
            document.element.body[-1].addprevious(copy.deepcopy(element))
        else:
            document.add_paragraph(paragraph)
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_pdf(*pages):
    created = datetime.datetime(1999, 3, 14, 9)
    about = {"Title": "Harbour", "Author": ABOUT["author"], "CreationDate": created}
    with PdfPages(file := io.BytesIO(), metadata=about) as pdf:
        for lines in pages:
            figure = Figure()
            for number, line in enumerate(lines):
                figure.text(0.1, 0.9 - 0.05 * number, line)
            pdf.savefig(figure)
    return file.getvalue()


def as_html(body, head=""):
    return (
        f'<!DOCTYPE html>\n<html><head>{head}<title>Harbour</title><meta name="Author" '
        'content="Jo Müller"><meta property="article:published_time" content="1999-03-14">'
        f"<style>p {{ color: red }}</style></head><body>{body}</body></html>"
    )


def as_tei(body, prologue="", attributes=""):
    return (
        f'{prologue}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>'
        "<title>Harbour</title><author><forename>Jo</forename><surname>Müller</surname></author>"
        "</titleStmt><publicationStmt><p>Free to use.</p><date>2020</date></publicationStmt>"
        '<sourceDesc><bibl><date when="1999-03-14">Spring</date></bibl></sourceDesc></fileDesc>'
        f"</teiHeader><text{attributes}><body>{body}</body></text></TEI>"
    )


MARKED_UP = "".join(f"<p>{text.replace('&', '&amp;')}</p>" for text in PROSE)
FORMATS = {
    "word": lambda: as_word(*PROSE),
    "pdf": lambda: as_pdf(PROSE[:1], PROSE[1:]),
    "html": lambda: as_html(MARKED_UP).encode(),
    "tei": lambda: as_tei(MARKED_UP).encode(),
}


@pytest.fixture
def read(tmp_path):
    def documents(content, **settings):
        path, reading = tmp_path / "a.txt", TextSettings(**settings)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            (each, list(read_passages(each, reading)))
            for each in read_documents(str(path), reading)
        ]

    return documents


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_format_is_told_by_content_and_keeps_its_fields(read, kind, pack):
    ((document, passages),) = read(pack(FORMATS[kind]()))
    assert (document.id, document.title, document.fields) == ("a.txt", "Harbour", ABOUT)
    assert passages == PROSE


@pytest.mark.parametrize("kind", FORMATS)
def test_without_the_extra_the_error_names_it(read, kind, monkeypatch):
    content = FORMATS[kind]()
    for module in ("docx.package", "pypdfium2", "lxml.etree"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"a\.txt is .*\n.*distcomp\[documents\]"):
        read(content)


@pytest.mark.parametrize("kind", ["word", "pdf", "tei"])
def test_a_file_that_is_cut_short_is_refused(read, kind):
    content = FORMATS[kind]()
    with pytest.raises(InputError, match=r"a\.txt.*(damaged|not well-formed)"):
        read(content[: len(content) // 2])


def test_a_folder_gives_its_documents_and_not_what_programs_leave_there(tmp_path):
    wanted = ["a.docx", "b.pdf", "c.html", "d.xml", "e.xlsx", "old_files/f.txt"]
    for name in [*wanted, "~$a.docx", "c_files/menu.js"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    files, left_out = find_files(str(tmp_path))
    assert [file.path for file in files] == [str(tmp_path / name) for name in wanted]
    assert left_out == [str(tmp_path / "c_files/menu.js")]


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_word_is_read_as_it_shows_with_its_changes_accepted(read):
    box = (
        f"<w:r><w:pict><w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent></w:pict></w:r>"
    )
    gallery = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj>'
    content = as_word(
        f"<w:sdt><w:sdtPr>{gallery}</w:sdtPr><w:sdtContent><w:p>{run('One 1')}</w:p>"
        "</w:sdtContent></w:sdt>",
        f"<w:p>{run('The ')}<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
        f"<w:ins>{run('new')}</w:ins>{box}<w:hyperlink>{run(' bo')}</w:hyperlink>{run('at.')}"
        "<w:r><w:instrText>PAGE</w:instrText></w:r></w:p>",
        f"<w:tbl><w:tr><w:tc><w:p>{run('Left')}</w:p></w:tc><w:tc><w:p>{run('Right')}</w:p></w:tc>"
        "</w:tr></w:tbl>",
        "It sank\nat noon.",
    )
    assert read(content)[0][1] == [
        "The new boat.",
        "In a box.",
        "Left",
        "Right",
        "It sank at noon.",
    ]


def test_an_archive_is_named_for_what_it_is(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
    with pytest.raises(InputError, match="is an EPUB book"):
        read(file.getvalue())


def test_a_pdf_has_form_feeds_and_tells_of_pages_without_text(tmp_path):
    (tmp_path / "a").write_bytes(as_pdf(["We had no infor-", "mation."], [], ["The end."]))
    (document,) = read_documents(str(tmp_path / "a"), TextSettings())
    assert "\n".join(document.lines) == "We had no infor-\nmation.\n\f\n\fThe end."
    assert "no text on 1 page of 3, blank or scanned: 2" in document.notes[0]


def test_what_pages_and_lines_break_is_joined(read):
    pages = [
        ["Harbour Report", "The sailors asked the council for infor-", "mation about the", "1"],
        ["Harbour Report", "new wall, and they got no information.", "2"],
        ["Harbour Report", "They went home.", "3"],
    ]
    asked = "The sailors asked the council for information about the new wall"
    assert (
        " ".join(read(as_pdf(*pages))[0][1])
        == f"{asked}, and they got no information. They went home."
    )
    for mark in ("-<lb/>", '-\n<lb break="no"/>', "\u00ac<lb/>"):
        work = as_tei(f"<p>Some infor{mark}mation is information.</p>")
        assert read(work)[0][1] == ["Some information is information."]


def test_a_scan_or_a_locked_pdf_is_refused(read):
    with pytest.raises(InputError, match="no text, probably a scan"):
        read(as_pdf([], []))

    def encrypted(password):
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(as_pdf(PROSE[:1])))
        writer.encrypt(password, "owner")
        writer.write(file := io.BytesIO())
        return file.getvalue()

    with pytest.raises(InputError, match="encrypted PDF"):
        read(encrypted("secret"))
    assert read(encrypted(""))[0][1] == PROSE[:1]  # it opens without a password


@pytest.mark.parametrize(
    "body",
    [
        f"<nav>Go to</nav>{MARKED_UP}<script>var a = '<p>b</p>';</script><!-- Draft -->",
        f"<header>The site</header><article>{MARKED_UP}</article><footer>Imprint</footer>",
        f"<div>Log in</div><main>{MARKED_UP}</main><div>More to read</div>",
        f'<ul><li><a href="/">Home</a><li><a href="/a">About us</a></ul>{MARKED_UP}',
        f'<div><a href="/">Home</a> | <a href="/a">News</a></div><form>{MARKED_UP}</form>',
        f'<div class="menu">Sections</div><div class="sidebar">{MARKED_UP}</div>',
        f'<p hidden>Wait</p><p style="display: none">Error</p></body></html>{MARKED_UP}',
        'The caf&eacute; <a href="b">sold</a>\n fr<b>esh</b><br>bread & butter.<sup><a href="#n">1'
        f"</a></sup><br><br>{PROSE[1]}",
        f"<pre>The café sold\nfresh bread &amp; butter.\n\n{PROSE[1]}</pre>",
        "<font>" * 500 + MARKED_UP,
    ],
    ids=range(10),
)
def test_a_page_gives_only_its_text(read, body):
    assert read(as_html(body))[0][1] == PROSE


def test_a_page_may_describe_itself_in_json(read):
    about = {"@graph": [{"datePublished": "1999-03-14", "author": [{"name": "Jo Müller"}]}]}
    page = f'<html><script type="application/ld+json">{json.dumps(about)}</script>{MARKED_UP}'
    assert read(page)[0][0].fields == ABOUT


@pytest.mark.parametrize("encoding", ["iso-8859-2", "utf-16", "utf-8"])
def test_markup_is_read_in_the_encoding_that_it_declares(read, encoding):
    page = as_html("<p>Żółta łódź</p>", f'<meta charset="{encoding}">')
    work = as_tei("<p>Żółta łódź</p>", f'<?xml version="1.0" encoding="{encoding}"?>\n')
    for content in (page, work):
        assert read(content.encode(encoding))[0][1] == ["Żółta łódź"]


@pytest.mark.parametrize(
    ("body", "passages"),
    [
        ("<p>A <choice>\n<sic>bote</sic>\n<corr>boat</corr>\n</choice>.</p>", ["A boat."]),
        ("<p>A <del>ship</del><app><rdg>raft</rdg><lem>boat</lem></app>.</p>", ["A boat."]),
        ("<p>A<note>See below.</note> boat.</p>", ["A boat.", "See below."]),
        ('<p>A<lb/>bo\n<lb break="no"/>at <pb/><fw>12</fw>sank.</p>', ["A boat sank."]),
        ("<sp><speaker>Jo</speaker><l>A boat</l><l>Went down.</l></sp>", ["A boat Went down."]),
        ("<p><s><w>A</w><w>boat</w><pc>.</pc></s><s>It sank.</s></p>", ["A boat. It sank."]),
    ],
)
def test_tei_gives_the_edited_text(read, body, passages):
    assert read(as_tei(body))[0][1] == passages


def test_each_work_of_a_tei_corpus_is_a_document(read):
    works = [as_tei(MARKED_UP, attributes=f' xml:id="{name}" type="letter"') for name in "ab"]
    documents = read(f"<teiCorpus><teiHeader>All</teiHeader>{''.join(works)}</teiCorpus>")
    assert [(each.id, each.fields, passages) for each, passages in documents] == [
        (name, ABOUT | {"type": "letter"}, PROSE) for name in "ab"
    ]


def test_tei_expands_no_entity_and_opens_no_other_file(read, tmp_path):
    (tmp_path / "other").write_text("private")
    (tmp_path / "tei.dtd").write_text("This would be an error if it were read.")
    entities = f'<!ENTITY a "long"><!ENTITY b SYSTEM "{tmp_path / "other"}">'
    prologue = f'<!DOCTYPE TEI SYSTEM "{tmp_path / "tei.dtd"}" [{entities}]>'
    ((document, passages),) = read(as_tei("<p>The caf&eacute; &a;&b; shut.</p>", prologue))
    assert passages == ["The café shut."]
    assert "left out the entities &a;; &b;" in document.notes[0]


@pytest.mark.parametrize(
    "layout",
    [
        '<doc id="{id}" year="1999" title="Sea">\nSea\n\n{0}\n\n{1}\n</doc>\n',
        "<text id='{id}' year=1999 title='Sea'><p>{0}</p><p>{1}</p></text>",
        '<text id="{id}"\n  year="1999" title="Sea">\n<p>\n{0}\n</p>\n<p>\n{1}\n</p>\n</text>\n',
        '<doc id="{id}" title="Sea">\n<text year="1999">\n{0}\n\n{1}\n</text>\n</doc>\n',
        '<doc id="{id}" year="1999" title="Sea">\n{0}\n\n{1}\n',
    ],
    ids=range(5),
)
@pytest.mark.parametrize("around", ["{}", '<?xml version="1.0"?>\n<corpus>\n{}</corpus>\n'])
def test_marked_text_keeps_its_attributes(read, layout, around):
    documents = read(around.format("".join(layout.format(*PROSE, id=name) for name in "ab")))
    assert [(each.id, each.title, each.fields, passages) for each, passages in documents] == [
        (name, "Sea", {"year": "1999"}, PROSE) for name in "ab"
    ]


def test_an_empty_marked_document_is_counted_and_stray_text_is_blamed(read):
    content = f'<doc id="a">\n</doc>\n<doc id="b">\n{PROSE[0]}\n</doc>\n'
    assert [(each.id, passages) for each, passages in read(content)] == [
        ("a", []),
        ("b", PROSE[:1]),
    ]
    with pytest.raises(InputError, match="line 6: 'More text' stands outside"):
        read(content + "More text\n")


@pytest.mark.parametrize("token", ["dogs\tNNS\tdog", "dogs", "<w lemma='dog'>dogs</w>"])
def test_tagged_words_are_not_taken_for_prose(read, token):
    with pytest.raises(InputError, match="distcomp run"):
        read('<doc id="a">\n<s>\n' + f"{token}\n" * 9 + "</s>\n</doc>\n")


def test_records_keep_their_other_fields(read):
    record = {"id": 7, "text": PROSE[0], "by": {"name": "Jo"}, "tags": ["a", "b"], "n": 2.0}
    record |= {"none": None, "vector": [0.5] * 300}
    pyarrow.parquet.write_table(pa.Table.from_pylist([record]), file := io.BytesIO())
    for content in (file.getvalue(), f"// exported today\n{json.dumps(record)}\n"):
        ((document, passages),) = read(content)
        assert (document.id, passages) == ("7", PROSE[:1])
        assert document.fields == {"by.name": "Jo", "tags": "a; b", "n": "2"}
        assert "left out the values of the field 'vector'" in document.notes[0]
