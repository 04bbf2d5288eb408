import datetime
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from restyle.errors import RestyleError
from restyle.tables import extend_table, read_table, write_table


def save(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return workbook


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit_first_sheet(path, edit):
    members = parts(path)
    members["xl/worksheets/sheet1.xml"] = edit(members["xl/worksheets/sheet1.xml"].decode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_workbook_keeps_all_else(tmp_path):
    source, output = tmp_path / "in.xlsx", tmp_path / "out.xlsx"
    day = datetime.datetime(2024, 3, 1)
    rows = [["Reviews"], [], ["id", "day", "sum", "Text"], [7, day, "=A4*2", "hi"], [], ["007", None, None, "yo"]]
    workbook = save(source, Data=rows, Notes=[["Made in March"]])
    sheet = workbook["Data"]
    sheet["A4"].number_format = "000"
    sheet["D3"].font = sheet["E4"].font = sheet["H4"].font = Font(bold=True)
    (chart := BarChart()).add_data(Reference(sheet, 1, 4, 1, 6))
    sheet.add_chart(chart)
    workbook.save(source)
    edit_first_sheet(source, lambda xml: xml.replace("<v></v>", "<v>14</v>").replace("<v/>", "<v>14</v>"))

    table = read_table(source)
    assert (list(table.texts("id")), list(table.texts("day"))) == (["007", "007"], ["2024-03-01", ""])
    extend_table(table, output, ["new", "score"], [["=1+1", 0.5], ["<b> & _x000D_", None]])

    before, after = parts(source), parts(output)
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet1.xml"]
    sheet = openpyxl.load_workbook(output)["Data"]
    assert [cell.value for cell in sheet[4]][:6] == [7, day, "=A4*2", "hi", "=1+1", 0.5]
    assert (sheet["A1"].value, sheet["E4"].data_type, sheet["F3"].font.b) == ("Reviews", "s", True)
    assert [(row["sum"], row["new"]) for row in read_table(output).rows()] == [(14, "=1+1"), (None, "<b> & _x000D_")]


def test_xml_as_other_programs_write_it(tmp_path):
    """With a namespace prefix, no cell addresses, an escaped emoji, and too small a declared range."""
    save(source := tmp_path / "in.xlsx", Data=[["x"]])
    cell = '<x:c t="inlineStr"><x:is><x:t>{}</x:t></x:is></x:c>'.format
    xml = (
        '<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><x:dimension ref="A1"/>'
        f"<x:sheetData><x:row>{cell('id')}{cell('text')}</x:row><x:row>{cell(1)}{cell('_xD83D__xDE42_')}</x:row>"
        "</x:sheetData></x:worksheet>"
    )
    edit_first_sheet(source, lambda _: xml)
    extend_table(read_table(source), tmp_path / "out.xlsx", ["new"], ["ok"])
    assert list(read_table(tmp_path / "out.xlsx").rows()) == [{"id": "1", "text": "🙂", "new": "ok"}]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True).active["C2"].value == "ok"


def test_a_note_beside_the_table_is_not_overwritten(tmp_path):
    save(tmp_path / "in.xlsx", Data=[["id", "text"], *[[1, "a"]] * 150, [2, "b", "note"]])
    extend_table(read_table(tmp_path / "in.xlsx"), tmp_path / "out.xlsx", ["new"], ["x"] * 151)
    assert list(read_table(tmp_path / "out.xlsx").rows())[-1] == {"id": 2, "text": "b", "column 3": "note", "new": "x"}


def test_choosing_a_sheet(tmp_path):
    save(path := tmp_path / "a.xlsx", Readme=[["Hello"]], Empty=[], May=[["text"], ["a"]], June=[["words"], ["b"]])
    with pytest.raises(RestyleError, match=r"'May', 'June'\. Name one, as in .*a\.xlsx#May"):
        read_table(path)
    assert list(read_table(f"{path}#june").texts("words")) == ["b"]
    with pytest.raises(RestyleError, match="no sheet 'July'"):
        read_table(f"{path}#July")


def test_a_formula_that_was_never_calculated_is_its_text(tmp_path):
    save(tmp_path / "a.xlsx", Data=[["text"], ["fine"], ["=) thanks"]])
    assert list(read_table(tmp_path / "a.xlsx").texts()) == ["fine", "=) thanks"]


def test_new_cells_are_never_formulas_or_rounded(tmp_path):
    write_table(tmp_path / "a.xlsx", ["=a", "b", "c"], [["=1+1", "#N/A", 1234567890123456789]])
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s"}
    assert cells[-1].value == "1234567890123456789"


def test_a_cell_too_long_for_excel_is_not_cut(tmp_path):
    with pytest.raises(RestyleError, match="Row 2 has a cell of 40,000 characters"):
        write_table(tmp_path / "a.xlsx", ["text"], ["x" * 40_000])
    assert not list(tmp_path.iterdir())


def test_csv_from_a_workbook_opens_in_excel(tmp_path):
    save(tmp_path / "in.xlsx", Data=[["text"], ["café"]])
    extend_table(read_table(tmp_path / "in.xlsx"), tmp_path / "out.csv", ["new"], ["x"])
    assert (tmp_path / "out.csv").read_bytes() == "\ufefftext,new\ncafé,x\n".encode()
