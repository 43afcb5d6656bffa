//! The lines after `@data`: `1.5, red, no` or `{0 1.5, 2 no}`, and then perhaps a weight, `{2}`.

use super::header::{Header, Kind};
use super::words::{Gaps, Word, Words};
use crate::base::wording::{counted, quoted, suggest};
use crate::base::{Allowance, Error, Job, Result};
use crate::compute::linalg::Sparse;
use crate::data::{Cells, LevelEncoder, LevelIndex, Role, Unread, is_missing_number, level_number};

/// An attribute and its value. `None` is what a sparse row leaves out: 0, or the first level.
type Entry<'a> = (usize, Option<Word<'a>>);

pub struct Body<'a> {
    header: &'a Header,
    roles: &'a [Role],
    levels: Vec<Option<LevelIndex<'a>>>,
    /// The attributes that need a value in every row.
    stored_in_full: Vec<usize>,
    sparse: Option<Sparse>,
    table: Vec<f64>,
    coders: Vec<LevelEncoder>,
    weight_column: Vec<f64>,
    count_column: Vec<f64>,
    allowance: Allowance,
    pub rows: usize,
    /// The weights given in braces, each with its row.
    pub weights: Vec<(usize, f64)>,
}

impl<'a> Body<'a> {
    /// Among the `roles`, a `Feature` is numeric.
    pub fn new(header: &'a Header, roles: &'a [Role], is_sparse: bool) -> Self {
        let index = |kind: &'a Kind| {
            if let Kind::Nominal(levels) = kind { Some(LevelIndex::new(levels)) } else { None }
        };
        let is_in_full =
            |&at: &usize| roles[at] != Role::Ignored && !(is_sparse && roles[at] == Role::Feature);
        Self {
            header,
            roles,
            levels: header.kinds.iter().map(index).collect(),
            stored_in_full: (0..roles.len()).filter(is_in_full).collect(),
            sparse: is_sparse.then(|| Sparse::new(roles.len())),
            table: Vec::new(),
            coders: roles.iter().map(|_| LevelEncoder::default()).collect(),
            weight_column: Vec::new(),
            count_column: Vec::new(),
            allowance: Allowance::default(),
            rows: 0,
            weights: Vec::new(),
        }
    }

    pub fn push(&mut self, mut words: Words, job: &Job) -> Result<()> {
        let entries =
            if words.take('{') { self.sparse_row(&mut words)? } else { self.dense_row(&mut words)? };
        if words.take('{') {
            let weight = words.word(Gaps::Separate)?.and_then(|word| level_number(&word.text));
            let weight = weight.filter(|_| words.take('}')).ok_or_else(|| {
                Error::data("the braces after the row hold no weight")
                    .try_this("write one number, as in `{2.5}`")
            })?;
            self.weights.push((self.rows, weight));
        }
        words.require_done()?;
        match &mut self.sparse {
            Some(matrix) => matrix.make_room(entries.len(), job)?,
            None => job.make_room(&mut self.table, entries.len(), "the table")?,
        }
        entries.iter().try_for_each(|(attribute, word)| self.store(*attribute, word.as_ref()))?;
        self.sparse.iter_mut().for_each(Sparse::end_row);
        self.rows += 1;
        if self.rows.is_multiple_of(1024) {
            let held = self.stored_in_full.iter().map(|&at| self.coders[at].bytes()).sum::<usize>();
            self.allowance.cover(held, "the text of the columns", job)?;
        }
        Ok(())
    }

    fn dense_row<'w>(&self, words: &mut Words<'w>) -> Result<Vec<Entry<'w>>> {
        let mut entries = Vec::with_capacity(self.roles.len());
        while let Some(word) = words.word(self.header.gaps)? {
            entries.push((entries.len(), Some(word)));
        }
        if entries.len() == self.roles.len() {
            return Ok(entries);
        }
        let (found, wanted) = (counted(entries.len(), "value"), counted(self.roles.len(), "attribute"));
        Err(Error::data(format!("there are {found} for {wanted}"))
            .try_this("write `?` for a missing value, and quote text that holds spaces, commas or `%`"))
    }

    fn sparse_row<'w>(&self, words: &mut Words<'w>) -> Result<Vec<Entry<'w>>> {
        let (mut entries, count) = (Vec::new(), self.roles.len());
        while let Some(index) = words.word(Gaps::Separate)? {
            let attribute = index.text.parse().ok().filter(|&attribute: &usize| attribute < count);
            let (Some(attribute), Some(word)) = (attribute, words.word(self.header.gaps)?) else {
                return Err(Error::data(format!(
                    "{} is not an index followed by a value",
                    quoted(index.text)
                ))
                .try_this(format!(
                    "write a sparse row as in `{{0 1.5, 3 red}}`, with indices from 0 to {}",
                    count - 1
                )));
            };
            entries.push((attribute, Some(word)));
        }
        if !words.take('}') {
            return Err(Error::data("the sparse row is not closed").try_this("end it with `}`"));
        }
        entries.extend(self.stored_in_full.iter().map(|&attribute| (attribute, None)));
        entries.sort_by_key(|(attribute, _)| *attribute);
        entries.dedup_by(|later, earlier| later.0 == earlier.0 && later.1.is_none());
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(twice) => {
                Err(Error::data(format!("the index {} occurs twice", twice[0].0)).try_this("keep one"))
            }
            None => Ok(entries),
        }
    }

    fn store(&mut self, attribute: usize, word: Option<&Word>) -> Result<()> {
        let role = self.roles[attribute];
        if role == Role::Ignored {
            return Ok(());
        }
        let text = self.text(attribute, word)?;
        let is_number = role.is_weight_or_count() || matches!(self.header.kinds[attribute], Kind::Number);
        let number = text.filter(|_| is_number).map_or(Ok(f64::NAN), |text| self.number(attribute, text))?;
        match (role, &mut self.sparse) {
            (Role::Feature, Some(matrix)) => matrix.push(attribute, number),
            (Role::Feature, None) => self.table.push(number),
            (Role::Weight, _) => self.weight_column.push(number),
            (Role::Count, _) => self.count_column.push(number),
            _ => {
                self.coders[attribute].push(text.filter(|_| !is_number || !number.is_nan()));
                self.table.extend((role == Role::Category).then_some(f64::NAN));
            }
        }
        Ok(())
    }

    /// The value, unless it is missing. A level is spelled as it was declared.
    fn text<'w>(&self, attribute: usize, word: Option<&'w Word>) -> Result<Option<&'w str>>
    where
        'a: 'w,
    {
        let kind = &self.header.kinds[attribute];
        let Some(Word { text, is_quoted }) = word else {
            return Ok(match kind {
                Kind::Number => Some("0"),
                Kind::Nominal(levels) => levels.first().map(String::as_str),
                Kind::Text => None,
            });
        };
        let level = self.levels[attribute].as_ref().and_then(|levels| levels.spelling(text));
        match kind {
            // `<null>` is KEEL's missing value.
            _ if !is_quoted && (text == "?" || (text == "<null>" && level.is_none())) => Ok(None),
            Kind::Nominal(levels) if level.is_none() => {
                let name = quoted(&self.header.names[attribute]);
                Err(Error::data(format!("{} is not declared as a level of {name}", quoted(text)))
                    .try_this(suggest(text, levels.iter().map(String::as_str), "its levels are")))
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
            .try_this("correct it, or write `?` if it is missing")),
        }
    }

    /// Each attribute's cells, and the values of the features.
    pub fn finish(mut self) -> (Vec<Cells>, Unread<'static>) {
        let attributes = self.roles.iter().zip(self.coders).zip(&self.header.names);
        let cells = attributes.map(|((role, coder), name)| match role {
            Role::Feature | Role::Ignored => Cells::Unread,
            Role::Weight => Cells::Numbers(std::mem::take(&mut self.weight_column)),
            Role::Count => Cells::Numbers(std::mem::take(&mut self.count_column)),
            _ => Cells::Texts(coder.finish(name)),
        });
        (cells.collect(), self.sparse.map_or(Unread::Dense(self.table), Unread::Sparse))
    }
}
