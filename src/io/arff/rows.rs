//! The lines after `@data`: `1.5, red, no` or `{0 1.5, 2 no}`, and then perhaps a weight, `{2}`.

use super::header::{ArffHeader, AttributeType};
use super::tokens::{ArffToken, ArffTokens, SpaceRule};
use crate::base::wording::{counted, quoted, suggest};
use crate::base::{Error, Job, MemoryAllowance, Result};
use crate::compute::linalg::Sparse;
use crate::data::{
    ColumnRole, ColumnValues, DenseCells, LevelEncoder, LevelIndex, NumericCells, is_missing_number,
    level_number,
};

/// An attribute and its value. `None` is what a sparse row leaves out: 0, or the first level.
type AttributeValue<'a> = (usize, Option<ArffToken<'a>>);

pub struct ArffRows<'a> {
    header: &'a ArffHeader,
    roles: &'a [ColumnRole],
    levels: Vec<Option<LevelIndex<'a>>>,
    /// The attributes that need a value in every row.
    stored_in_full: Vec<usize>,
    sparse: Option<Sparse>,
    table: DenseCells,
    /// For each attribute, whether its values go into the table or the sparse matrix.
    is_numeric: Vec<bool>,
    encoders: Vec<LevelEncoder>,
    allowance: MemoryAllowance,
    pub rows: usize,
    /// The weights given in braces, each with its row.
    pub weights: Vec<(usize, f64)>,
}

impl<'a> ArffRows<'a> {
    pub fn new(header: &'a ArffHeader, roles: &'a [ColumnRole], is_sparse: bool) -> Self {
        let index = |attribute_type: &'a AttributeType| {
            if let AttributeType::Nominal(levels) = attribute_type {
                Some(LevelIndex::new(levels))
            } else {
                None
            }
        };
        let is_numeric = |(attribute_type, role): (&AttributeType, &ColumnRole)| {
            role.is_weight_or_count()
                || (matches!(attribute_type, AttributeType::Number) && !role.has_levels())
        };
        let is_numeric: Vec<bool> = header.types.iter().zip(roles).map(is_numeric).collect();
        let is_in_full =
            |&at: &usize| !(is_sparse && is_numeric[at] && matches!(header.types[at], AttributeType::Number));
        Self {
            header,
            roles,
            levels: header.types.iter().map(index).collect(),
            stored_in_full: (0..roles.len()).filter(is_in_full).collect(),
            sparse: is_sparse.then(|| Sparse::new(roles.len())),
            table: DenseCells::with_slots(
                (0..roles.len()).map(|at| is_numeric[at] || roles[at].is_feature()),
            ),
            is_numeric,
            encoders: roles.iter().map(|_| LevelEncoder::default()).collect(),
            allowance: MemoryAllowance::default(),
            rows: 0,
            weights: Vec::new(),
        }
    }

    pub fn push(&mut self, mut tokens: ArffTokens, job: &Job) -> Result<()> {
        let entries =
            if tokens.take('{') { self.sparse_row(&mut tokens)? } else { self.dense_row(&mut tokens)? };
        if tokens.take('{') {
            let weight = tokens.token(SpaceRule::Separate)?.and_then(|token| level_number(&token.text));
            let weight = weight.filter(|_| tokens.take('}')).ok_or_else(|| {
                Error::data("the braces after the row hold no weight")
                    .with_remedy("write one number, as in `{2.5}`")
            })?;
            self.weights.push((self.rows, weight));
        }
        tokens.require_done()?;
        match &mut self.sparse {
            Some(matrix) => matrix.ensure_capacity(entries.len(), job)?,
            None => job.ensure_capacity(&mut self.table.values, entries.len(), "the table")?,
        }
        entries.iter().try_for_each(|(attribute, token)| self.store(*attribute, token.as_ref()))?;
        self.sparse.iter_mut().for_each(Sparse::end_row);
        self.rows += 1;
        if self.rows.is_multiple_of(1024) {
            let held = self.stored_in_full.iter().map(|&at| self.encoders[at].bytes()).sum::<usize>();
            self.allowance.cover(held, "the text of the columns", job)?;
        }
        Ok(())
    }

    fn dense_row<'w>(&self, tokens: &mut ArffTokens<'w>) -> Result<Vec<AttributeValue<'w>>> {
        let mut entries = Vec::with_capacity(self.roles.len());
        while let Some(token) = tokens.token(self.header.space_rule)? {
            entries.push((entries.len(), Some(token)));
        }
        if entries.len() == self.roles.len() {
            return Ok(entries);
        }
        let (found, wanted) = (counted(entries.len(), "value"), counted(self.roles.len(), "attribute"));
        Err(Error::data(format!("there are {found} for {wanted}"))
            .with_remedy("write `?` for a missing value, and quote text that holds spaces, commas or `%`"))
    }

    fn sparse_row<'w>(&self, tokens: &mut ArffTokens<'w>) -> Result<Vec<AttributeValue<'w>>> {
        let (mut entries, count) = (Vec::new(), self.roles.len());
        while let Some(index) = tokens.token(SpaceRule::Separate)? {
            let attribute = index.text.parse().ok().filter(|&attribute: &usize| attribute < count);
            let (Some(attribute), Some(token)) = (attribute, tokens.token(self.header.space_rule)?) else {
                return Err(Error::data(format!(
                    "{} is not an index followed by a value",
                    quoted(index.text)
                ))
                .with_remedy(format!(
                    "write a sparse row as in `{{0 1.5, 3 red}}`, with indices from 0 to {}",
                    count - 1
                )));
            };
            entries.push((attribute, Some(token)));
        }
        if !tokens.take('}') {
            return Err(Error::data("the sparse row is not closed").with_remedy("end it with `}`"));
        }
        entries.extend(self.stored_in_full.iter().map(|&attribute| (attribute, None)));
        entries.sort_by_key(|(attribute, _)| *attribute);
        entries.dedup_by(|later, earlier| later.0 == earlier.0 && later.1.is_none());
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(twice) => {
                Err(Error::data(format!("the index {} occurs twice", twice[0].0)).with_remedy("keep one"))
            }
            None => Ok(entries),
        }
    }

    fn store(&mut self, attribute: usize, token: Option<&ArffToken>) -> Result<()> {
        match self.value(attribute, token) {
            // What is left out never stops the reading.
            Err(_) if self.roles[attribute].is_left_out() => self.put(attribute, None, f64::NAN),
            value => value.map(|(text, number)| self.put(attribute, text, number))?,
        }
        Ok(())
    }

    fn value<'w>(&self, attribute: usize, token: Option<&'w ArffToken>) -> Result<(Option<&'w str>, f64)>
    where
        'a: 'w,
    {
        let text = self.text(attribute, token)?;
        let is_number =
            self.is_numeric[attribute] || matches!(self.header.types[attribute], AttributeType::Number);
        let number = text.filter(|_| is_number).map_or(Ok(f64::NAN), |text| self.number(attribute, text))?;
        Ok((text.filter(|_| !is_number || !number.is_nan()), number))
    }

    fn put(&mut self, attribute: usize, text: Option<&str>, number: f64) {
        if !self.is_numeric[attribute] {
            self.encoders[attribute].push(text);
        }
        match &mut self.sparse {
            Some(matrix) if self.is_numeric[attribute] => matrix.push(attribute, number),
            Some(_) => {}
            None => self.table.values.extend(self.table.slots[attribute].map(|_| number)),
        }
    }

    /// The value, unless it is missing. A level is spelled as it was declared.
    fn text<'w>(&self, attribute: usize, token: Option<&'w ArffToken>) -> Result<Option<&'w str>>
    where
        'a: 'w,
    {
        let attribute_type = &self.header.types[attribute];
        let Some(ArffToken { text, is_quoted }) = token else {
            return Ok(match attribute_type {
                AttributeType::Number => Some("0"),
                AttributeType::Nominal(levels) => levels.first().map(String::as_str),
                AttributeType::Text => None,
            });
        };
        let level = self.levels[attribute].as_ref().and_then(|levels| levels.spelling(text));
        match attribute_type {
            // `<null>` is KEEL's missing value.
            _ if !is_quoted && (text == "?" || (text == "<null>" && level.is_none())) => Ok(None),
            AttributeType::Nominal(levels) if level.is_none() => {
                let name = quoted(&self.header.names[attribute]);
                Err(Error::data(format!("{} is not declared as a level of {name}", quoted(text)))
                    .with_remedy(suggest(text, levels.iter().map(String::as_str), "its levels are")))
            }
            _ => Ok(Some(level.unwrap_or(text))),
        }
    }

    fn number(&self, attribute: usize, text: &str) -> Result<f64> {
        match fast_float2::parse::<f64, _>(text) {
            Ok(number) if !number.is_infinite() => Ok(number),
            _ if is_missing_number(text) => Ok(f64::NAN),
            _ => Err(Error::data(format!(
                "{} in the column {} is not a finite number",
                quoted(text),
                quoted(&self.header.names[attribute])
            ))
            .with_remedy("correct it, or write `?` if it is missing")),
        }
    }

    /// Each attribute's cells, and the numbers among them.
    pub fn finish(self) -> (Vec<ColumnValues>, NumericCells<'static>) {
        let attributes = self.encoders.into_iter().zip(&self.header.names).enumerate();
        let cells = attributes.map(|(at, (encoder, name))| match self.roles[at] {
            _ if self.is_numeric[at] => ColumnValues::Deferred,
            ColumnRole::Text => ColumnValues::Text(encoder.finish(name)),
            _ => ColumnValues::Categorical(encoder.finish(name)),
        });
        (cells.collect(), self.sparse.map_or(NumericCells::Dense(self.table), NumericCells::Sparse))
    }
}
