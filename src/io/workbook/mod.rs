//! One sheet of an Excel or OpenDocument workbook, converted to CSV so that the rules of delimited text apply.

mod formulas;
mod grid;
mod merged;
mod open;

use calamine::{CellType, Data as Cell, ExcelDateTime, Range, Reader, SheetType, SheetVisible, Sheets};

pub use open::SIGNATURES;

use super::ByteSource;
use crate::base::wording::{format_number, listed, quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::syntax::options::Settings;
use formulas::{SheetFormulas, UncalculatedFormula};
use grid::SheetGrid;
use open::Workbook;

pub struct Sheet {
    pub name: String,
    pub csv: Vec<u8>,
    /// Formulas that seem never to have been calculated, with their columns in the CSV.
    pub uncalculated: Vec<(Option<usize>, UncalculatedFormula)>,
}

/// The sheet that `sheet=` names, or else the first that is visible and holds a table.
pub fn read(source: &ByteSource, settings: &Settings) -> Result<Sheet> {
    let (bytes, job) = (source.read_all()?, source.job);
    let mut workbook = open::open(&bytes, job)?;
    let name = match settings.has("sheet") {
        true => named_sheet(&workbook.sheet_names(), settings)
            .map_err(|error| error.at(settings.span("sheet")))?,
        false => first_sheet(&mut workbook, job)?,
    };
    let decimal = settings.optional("decimal").unwrap_or('.');
    let (mut grid, mut formulas) = (SheetGrid::default(), SheetFormulas::default());
    for_each_cell(&mut workbook, &name, job, |position, cell, is_formula| {
        if is_formula {
            formulas.add(position, cell);
        }
        if *cell != Cell::Empty {
            grid.add(position, &text_of(cell, decimal), job)?;
        }
        Ok(true)
    })?;
    grid.fill_merged(&merged::merged_ranges(&mut workbook, &bytes, &name, job)?, job)?;
    let left = grid.left();
    let placed = |formula: UncalculatedFormula| {
        (formula.column.checked_sub(left).map(|column| column as usize), formula)
    };
    let uncalculated = formulas.uncalculated(&workbook, &bytes, job)?.into_iter().map(placed).collect();
    Ok(Sheet { csv: grid.into_csv(job)?, name, uncalculated })
}

/// A bare whole number is a position, unless a sheet has that name.
fn named_sheet(names: &[String], settings: &Settings) -> Result<String> {
    let atom = &settings.atoms("sheet")[0];
    let by_position = || names.get(atom.text.parse::<usize>().ok().filter(|_| !atom.quoted)?.checked_sub(1)?);
    let by_name = names.iter().find(|name| **name == atom.text);
    match (by_name, by_position()) {
        (Some(named), Some(counted)) if named != counted => {
            Err(Error::argument(format!("`sheet={named}` could be a name or a position"))
                .with_remedy(format!("put the name in quotes: the sheets are {}", listed(names))))
        }
        (Some(name), _) | (None, Some(name)) => Ok(name.clone()),
        (None, None) => Err(Error::argument(format!("there is no sheet {}", quoted(&atom.text)))
            .with_remedy(suggest(&atom.text, names.iter().map(String::as_str), "the sheets are"))),
    }
}

/// A sheet whose first cells include no two in the same row is probably a cover page.
fn first_sheet(workbook: &mut Workbook, job: &Job) -> Result<String> {
    const SAMPLE_CELLS: usize = 100;
    let (mut tables, mut covers) = (Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let mut rows = Vec::new();
            for_each_cell(workbook, &sheet.name, job, |(row, _), _, _| {
                rows.push(row);
                Ok(rows.len() < SAMPLE_CELLS)
            })?;
            let is_table = rows.len() == SAMPLE_CELLS || rows.windows(2).any(|pair| pair[0] == pair[1]);
            (if is_table { &mut tables } else { &mut covers })
                .extend((!rows.is_empty()).then_some(sheet.name));
        }
    }
    tables.extend(covers);
    let (first, others) = tables.split_first().ok_or_else(|| Error::data("every visible sheet is empty"))?;
    if !others.is_empty() {
        let (first, others) = (quoted(first), listed(others));
        job.warn(format!("the sheet {first} is read, and not {others}; choose with `sheet=`"));
    }
    Ok(first.clone())
}

/// Visits the cells that are not empty and the formulas that have no value, until `visit` returns false. It gets the
/// row and column, the value, and in xlsx and ods whether the cell is a formula.
fn for_each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    job: &Job,
    mut visit: impl FnMut((u32, u32), &Cell, bool) -> Result<bool>,
) -> Result<()> {
    let damaged = |cause: calamine::Error| {
        Error::data(format!("the sheet {} cannot be read: {}", quoted(sheet), quoted(cause.to_string())))
            .with_remedy("save it again as xlsx or CSV")
    };
    let mut visit_if_used = |position, cell: &Cell, is_formula: bool| -> Result<bool> {
        job.checkpoint()?;
        Ok((*cell == Cell::Empty && !is_formula) || cell == "" || visit(position, cell, is_formula)?)
    };
    // A range is allocated in full, however few of its cells are in use. The first two formats can do without one.
    let formulas = match workbook {
        Sheets::Xlsx(workbook) => {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|cause| damaged(cause.into()))?;
            while let Some(cell) =
                cells.next_cell_with_formula_metadata().map_err(|cause| damaged(cause.into()))?
                && visit_if_used(cell.pos, &cell.value.into(), cell.formula.is_some())?
            {}
            return Ok(());
        }
        Sheets::Xlsb(workbook) => {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|cause| damaged(cause.into()))?;
            while let Some(cell) = cells.next_cell().map_err(|cause| damaged(cause.into()))?
                && visit_if_used(cell.get_position(), &cell.get_value().clone().into(), false)?
            {}
            return Ok(());
        }
        Sheets::Ods(_) => workbook.worksheet_formula(sheet).map_err(damaged)?,
        Sheets::Xls(_) => Range::empty(),
    };
    let values = workbook.worksheet_range(sheet).map_err(damaged)?;
    let has_formula = |position| formulas.get_value(position).is_some_and(|formula| !formula.is_empty());
    let valueless = used_positions(&formulas)
        .filter(|&position| values.get_value(position).is_none_or(|own| *own == Cell::Empty));
    for position in used_positions(&values).chain(valueless) {
        if !visit_if_used(
            position,
            values.get_value(position).unwrap_or(&Cell::Empty),
            has_formula(position),
        )? {
            break;
        }
    }
    Ok(())
}

fn used_positions<T: CellType>(range: &Range<T>) -> impl Iterator<Item = (u32, u32)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, _)| (top + row as u32, left + column as u32))
}

/// A number keeps all its digits, whatever its format shows. It gets the `decimal` mark of those stored as text.
fn text_of(cell: &Cell, decimal: char) -> String {
    match cell {
        Cell::Float(number) => format_number(*number).replace('.', decimal.encode_utf8(&mut [0; 4])),
        Cell::Bool(flag) => flag.to_string().to_uppercase(),
        Cell::DateTime(moment) => date_and_time(moment),
        Cell::DateTimeIso(moment) => moment.trim_end_matches("T00:00:00").replace('T', " "),
        other => other.to_string(),
    }
}

fn date_and_time(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let (date, days) = (format!("{year}-{month:02}-{day:02}"), moment.as_f64());
    match days {
        _ if moment.is_duration() || days < 1.0 => {
            format!("{:02}:{minute:02}:{second:02}", days.trunc() * 24.0 + f64::from(hour))
        }
        _ if days.fract() == 0.0 => date,
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}"),
    }
}
