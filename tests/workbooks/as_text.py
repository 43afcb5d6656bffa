"""Writes the synthetic workbook `as-text.xlsx`, whose numbers are partly stored as text. Needs openpyxl."""

from pathlib import Path

import openpyxl

SHEETS = {
    "Commas": [[0.125, "1,5", "97.365", "no"], [0.25, "2,25", "4.497", "yes"]],
    "Points": [[0.125, "1,200.5", "97,365", "no"], [0.25, "2.25", "4,497", "yes"]],
}
workbook = openpyxl.Workbook()
workbook.remove(workbook.active)
for name, rows in SHEETS.items():
    sheet = workbook.create_sheet(name)
    for row in [["share", "size", "income", "class"], *rows]:
        sheet.append(row)
workbook.save(Path(__file__).with_name("as-text.xlsx"))
