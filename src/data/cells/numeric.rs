//! Reading a column of numbers: which decimal mark it has, and which of its cells make no sense.

use super::amounts::{Amount, DecimalMark, could_group_thousands};
use super::rules::ReadRules;
use super::survey::{CellKind, CellSource, ColumnReading, ColumnText, has_plain_point};
use crate::base::Result;
use crate::base::wording::quoted;

const NAME_THE_MARK: &str =
    "name the decimal mark with `decimal=\".\"` or `decimal=\",\"`; the other then groups thousands";

/// The decimal marks that some numbers can only be read with.
#[derive(Clone, Copy, Default)]
pub struct MarkEvidence {
    any: [bool; 2],
    /// Of those with nothing but digits and the mark. `1,5` could also be two codes.
    bare: [bool; 2],
}

impl MarkEvidence {
    pub fn of(column: &ColumnText, kinds: &[CellKind], source: CellSource) -> Self {
        let mut evidence = Self::default();
        let is_telling = |text: &str| source != CellSource::Sheet || !has_plain_point(text);
        let plain = column.plain.mark.filter(|_| column.plain.is_mark_certain && source != CellSource::Sheet);
        let spelled =
            column.amounts(kinds).filter(|(_, text, _)| is_telling(text)).filter_map(|(_, text, amount)| {
                Some((amount.only_mark()?, amount.unit.is_empty() && text.matches(['.', ',']).count() == 1))
            });
        for (mark, is_bare) in plain.map(|mark| (mark, true)).into_iter().chain(spelled) {
            evidence.any[mark as usize] = true;
            evidence.bare[mark as usize] |= is_bare;
        }
        evidence
    }

    pub fn merge(self, other: Self) -> Self {
        let either = |a: [bool; 2], b: [bool; 2]| [a[0] || b[0], a[1] || b[1]];
        Self { any: either(self.any, other.any), bare: either(self.bare, other.bare) }
    }

    /// The mark, if all agree.
    pub fn mark(self) -> Option<DecimalMark> {
        DecimalMark::BOTH
            .into_iter()
            .find(|&mark| self.any[mark as usize] && !self.any[mark.other() as usize])
    }

    pub fn has_bare_commas(self) -> bool {
        self.bare[DecimalMark::Comma as usize]
    }
}

/// A column of numbers, with what its own cells and the whole table's say of the decimal mark.
pub struct NumericColumn<'a> {
    pub column: &'a ColumnText<'a>,
    pub kinds: &'a [CellKind],
    pub source: CellSource,
    pub table: MarkEvidence,
}

impl NumericColumn<'_> {
    pub fn read(&self, rules: &ReadRules) -> Result<ColumnReading> {
        let (column, source) = (self.column, self.source);
        if let Some(at) =
            self.kinds.iter().position(|kind| matches!(kind, CellKind::Word | CellKind::Date(_)))
        {
            return Err(column.refuse_stray(at, source, "numbers"));
        }
        if let Some(at) = self.kinds.iter().position(|kind| matches!(kind, CellKind::Dash)) {
            let dash = &column.spellings.texts[at];
            let remedy = format!(
                "say which with `zero=[\"{dash}\"]` or `missing=[\"{dash}\"]`, or put the column in `categorical=`"
            );
            return Err(column.refuse(at, source, "which could be 0 or a missing value", &remedy));
        }
        let mark = rules.decimal.or_else(|| self.mark());
        let is_plain_right = match column.plain.mark {
            Some(own) => {
                mark.map_or_else(|| own == DecimalMark::Point && self.is_point_usual(), |mark| mark == own)
            }
            None => true,
        };
        let has_percentages = column.amounts(self.kinds).any(|(.., amount)| amount.unit == "%");
        if !is_plain_right || (has_percentages && column.plain.count > 0) {
            return Ok(ColumnReading::NeedsText);
        }
        let mut values = vec![f64::NAN; self.kinds.len()];
        for (at, text, amount) in column.amounts(self.kinds) {
            values[at] = self.value(at, text, amount, mark)?;
        }
        self.refuse_mixed_marks(rules)?;
        self.refuse_mixed_units(&values, rules)?;
        Ok(ColumnReading::Numbers(values))
    }

    /// The column's own cells decide, and then the table's, unless a currency disagrees.
    fn mark(&self) -> Option<DecimalMark> {
        let (column, own) = (self.column, MarkEvidence::of(self.column, self.kinds, self.source));
        let by_currency = column.amounts(self.kinds).any(|(.., amount)| amount.suggests_a_point());
        // A sheet's numbers come with a point, whatever the mark of those that it stores as text.
        let is_text = self.source != CellSource::Sheet || !self.has_plain_points();
        let by_table = self.table.mark().filter(|&mark| is_text || mark == DecimalMark::Point);
        match (own.any, by_table) {
            ([true, true], _) => {
                let first = || column.amounts(self.kinds).find_map(|(.., amount)| amount.only_mark());
                column.plain.mark.filter(|_| column.plain.is_mark_certain).or_else(first)
            }
            ([false, false], Some(DecimalMark::Comma)) if by_currency => None,
            ([false, false], _) => by_table.or(by_currency.then_some(DecimalMark::Point)),
            _ => own.mark(),
        }
    }

    fn has_plain_points(&self) -> bool {
        self.column.plain.mark == Some(DecimalMark::Point)
            || self.column.amounts(self.kinds).any(|(_, text, _)| has_plain_point(text))
    }

    /// Whether `1.234` may be taken for a fraction with no evidence.
    fn is_point_usual(&self) -> bool {
        match self.source {
            CellSource::Sheet => {
                self.column.plain.is_mark_certain || self.table.mark() != Some(DecimalMark::Comma)
            }
            source => source != CellSource::Delimited { may_have_decimal_commas: true },
        }
    }

    fn value(&self, at: usize, text: &str, amount: Amount, mark: Option<DecimalMark>) -> Result<f64> {
        let refuse = |problem: &str, remedy: &str| self.column.refuse(at, self.source, problem, remedy);
        let value = match mark {
            Some(mark) => amount.with(mark).ok_or_else(|| {
                let problem = format!("but its decimal mark is `{}`", mark.character());
                let remedy = match self.source {
                    CellSource::Sheet => {
                        "store them all as numbers, or name the mark of those that are text with `decimal=`"
                    }
                    _ => "use one mark throughout; the other may only group thousands, in threes",
                };
                refuse(&problem, remedy)
            })?,
            None => {
                let is_usual = self.is_point_usual() && text.contains('.') && matches!(amount.unit, "" | "%");
                let may_be_text =
                    self.source == CellSource::Sheet && could_group_thousands(text, DecimalMark::Point);
                (amount
                    .certain()
                    .filter(|_| !may_be_text)
                    .or(amount.with(DecimalMark::Point).filter(|_| is_usual)))
                .ok_or_else(|| refuse("which could be read in two ways", NAME_THE_MARK).of_ambiguity())?
            }
        };
        if value.is_infinite() {
            return Err(refuse(
                "which is infinite",
                "use a finite number, or leave it empty if it is missing",
            ));
        }
        Ok(value)
    }

    fn refuse_mixed_marks(&self, rules: &ReadRules) -> Result<()> {
        let own = MarkEvidence::of(self.column, self.kinds, self.source);
        let mut amounts = self.column.amounts(self.kinds);
        let is_mixed = |mark: DecimalMark| own.bare[mark as usize] && self.table.bare[mark.other() as usize];
        // Only a cell whose text was kept can be named. Those of the other mark were plain numbers, or come later.
        match amounts.find(|(.., amount)| rules.decimal.is_none() && amount.only_mark().is_some_and(is_mixed))
        {
            Some((at, ..)) => Err(self.column.refuse(
                at,
                self.source,
                "but other columns have the other decimal mark",
                "use one mark throughout, or if these are codes, put the column in `categorical=`",
            )),
            None => Ok(()),
        }
    }

    /// Dollars and euros do not compare, and a bare 7 among percentages could be 7% or 700%.
    fn refuse_mixed_units(&self, values: &[f64], rules: &ReadRules) -> Result<()> {
        let mut amounts = self.column.amounts(self.kinds);
        let Some((_, first, Amount { unit, .. })) =
            amounts.clone().find(|(.., amount)| !amount.unit.is_empty())
        else {
            return Ok(());
        };
        let differs = |&(at, _, amount): &(usize, &str, Amount)| match amount.unit {
            "" => unit == "%" && rules.number(values[at]).abs() > 1.0,
            other => other != unit,
        };
        match amounts.find(differs) {
            Some((at, ..)) => Err(self.column.refuse(
                at,
                self.source,
                &format!("which also has {}", quoted(first)),
                "write them all in one unit, or put the column in `categorical=`",
            )),
            None => Ok(()),
        }
    }
}
