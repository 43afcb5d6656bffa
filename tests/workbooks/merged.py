"""Writes the synthetic workbooks `merged.*` beside this file. Needs XlsxWriter, xlwt and odfpy."""

from pathlib import Path

import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

FOLDER = Path(__file__).parent
ROWS: list[list[str | int | None]] = [
    ["Loans of 2025", None, None, None],
    ["branch", "asked", "lent", "class"],
    ["east", 10, 8, "no"],
    [None, 20, None, "yes"],
    [None, 30, 25, "no"],
    ["west", 40, 35, "no"],
]
# The first cell of each merged range, and its height and width.
MERGED = {(0, 0): (1, 4), (2, 0): (3, 1), (3, 1): (1, 2)}
CELLS = [
    (row, column, value, *MERGED.get((row, column), (1, 1)))
    for row, values in enumerate(ROWS)
    for column, value in enumerate(values)
]

with xlsxwriter.Workbook(FOLDER / "merged.xlsx") as xlsx:
    sheet = xlsx.add_worksheet()
    for row, column, value, height, width in CELLS:
        if height * width > 1:
            sheet.merge_range(row, column, row + height - 1, column + width - 1, value)
        elif value is not None:
            sheet.write(row, column, value)

xls = xlwt.Workbook()
sheet = xls.add_sheet("Loans")
for row, column, value, height, width in CELLS:
    if value is not None:
        sheet.write_merge(row, row + height - 1, column, column + width - 1, value)
xls.save(FOLDER / "merged.xls")

ods, table, rows = OpenDocumentSpreadsheet(), Table(name="Loans"), [TableRow() for _ in ROWS]
for row, _, value, height, width in CELLS:
    kind = {"valuetype": "float", "value": value} if isinstance(value, int) else {"valuetype": "string"}
    cell = CoveredTableCell()
    if value is not None:
        cell = TableCell(numberrowsspanned=height, numbercolumnsspanned=width, **kind)
        cell.addElement(P(text=str(value)))
    rows[row].addElement(cell)
for element in rows:
    table.addElement(element)
ods.spreadsheet.addElement(table)
ods.save(FOLDER / "merged.ods")
