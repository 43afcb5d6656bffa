"""Writes the synthetic workbooks `formulas-*` beside this file. Needs XlsxWriter, openpyxl, odfpy and LibreOffice."""

import subprocess
import tempfile
from pathlib import Path

import openpyxl
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

FOLDER = Path(__file__).parent
ROWS = list(enumerate([(0, "no"), (1, "no"), (2, "yes")], start=2))
# A formula, with its values.
TWICE = ("twice", "=A{}*2", [0, 2, 4])
NIL = ("nil", "=A{}*0", [0, 0, 0])
NOTE = ("note", '=IF(A{}>1,"big","")', ["", "", "big"])
BLANK = ("blank", '=IF(A{}>9,"big","")', ["", "", ""])


def with_xlsxwriter(name: str, mode: str) -> None:
    # Each sheet's formulas, and whether they are given their values.
    sheets = {
        "Bare": [(TWICE, False)],
        "Plain": [],
        "Given": [(TWICE, True), (NOTE, True)],
        "Partly": [(TWICE, False), (NOTE, True)],
    }
    with xlsxwriter.Workbook(FOLDER / name) as workbook:
        workbook.set_calc_mode(mode)
        for title, columns in sheets.items():
            sheet = workbook.add_worksheet(title)
            sheet.write_row("A1", ["x", "class", *(column[0] for column, _ in columns)])
            for row, cells in ROWS:
                sheet.write_row(row - 1, 0, cells)
                for at, ((_, formula, values), is_given) in enumerate(columns, start=2):
                    sheet.write_formula(row - 1, at, formula.format(row), None, values[row - 2] if is_given else 0)
        sheet = workbook.add_worksheet("Array")
        sheet.write_column("B3", ["x", 0, 1, 2])
        sheet.write("C3", "twice")
        sheet.write_array_formula("C4:C6", "{=B4:B6*2}")


def with_openpyxl(name: str) -> None:
    workbook = openpyxl.Workbook()
    workbook.active.title = "Copy"
    for row in range(1, 5):
        workbook.active.append([f"=Mixed!A{row}", f"=Mixed!B{row}"])
    for title, columns in {"Mixed": [TWICE, NOTE], "Nil": [NIL], "Blank": [BLANK]}.items():
        sheet = workbook.create_sheet(title)
        sheet.append(["x", "class", *(column[0] for column in columns)])
        for row, cells in ROWS:
            sheet.append([*cells, *(column[1].format(row) for column in columns)])
    workbook.save(FOLDER / name)


def with_odfpy(name: str) -> None:
    document, table = OpenDocumentSpreadsheet(), Table(name="Bare")
    header = [TableCell(valuetype="string", stringvalue=text) for text in ("x", "twice")]
    body = [[TableCell(valuetype="float", value=x), TableCell(formula=f"of:=[.A{row}]*2")] for row, (x, _) in ROWS]
    for cells in [header, *body]:
        table.addElement(line := TableRow())
        for cell in cells:
            line.addElement(cell)
    document.spreadsheet.addElement(table)
    document.save(FOLDER / name)


def calculate(source: str, name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        office = ["soffice", f"-env:UserInstallation=file://{folder}", "--headless"]
        subprocess.run([*office, "--convert-to", Path(name).suffix[1:], "--outdir", folder, FOLDER / source], check=True)
        (FOLDER / name).write_bytes(Path(folder, source).with_suffix(Path(name).suffix).read_bytes())


if __name__ == "__main__":
    with_xlsxwriter("formulas-xlsxwriter.xlsx", "auto")
    with_xlsxwriter("formulas-manual.xlsx", "manual")
    with_openpyxl("formulas-openpyxl.xlsx")
    with_odfpy("formulas-odfpy.ods")
    for extension in ("xlsx", "ods"):
        calculate("formulas-openpyxl.xlsx", f"formulas-libreoffice.{extension}")
