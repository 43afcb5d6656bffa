//! The sparse text of LIBSVM, LIBLINEAR and SVMlight: `class [qid:group] index:value … [# comment]`.

mod write;

pub use write::{LibsvmWriter, class_codes, legend};

use super::lines::{Lines, TextSource};
use crate::base::wording::quoted;
use crate::base::{Error, Job, MemoryAllowance, Result};
use crate::compute::linalg::Sparse;
use crate::data::{
    ColumnNaming, ColumnRole, ColumnValues, Data, IndexRange, LevelEncoder, MAX_COLUMNS, NumericCells,
    RawColumn, RawTable, ReadRules, column_roles_in_file, is_missing, is_missing_number, level_number,
    numbered_names,
};
use crate::syntax::options::Settings;

pub const EXTENSIONS: [&str; 3] = ["libsvm", "svmlight", "svm"];

/// Whether the text starts like a LIBSVM file: any number of lone numbers, and then a class followed by pairs.
pub fn is_likely(text: TextSource) -> Result<bool> {
    let is_pair = |word: &str| word.starts_with("qid:") || pair(word).is_ok();
    let are_numbers = |word: &str| word.split(',').all(|part| level_number(part).is_some());
    let mut lines = text.lines()?;
    while lines.number < 1000
        && advance(&mut lines)?
        && level_number(without_comment(lines.line()).trim()).is_some()
    {}
    Ok(match words(without_comment(lines.line())).take(2).collect::<Vec<_>>()[..] {
        [first, ..] if is_pair(first) => true,
        // Otherwise it could be a row of delimited text whose last cell is a date and a time.
        [class, next] => is_pair(next) && (are_numbers(class) || !class.contains([',', ';', '|'])),
        _ => false,
    })
}

/// The data, and a sentence on how the file was read.
pub fn read(text: TextSource, settings: &Settings) -> Result<(Data, String)> {
    let (mut parsed, mut lines, job) = (LibsvmRows::new(), text.lines()?, text.job());
    while advance(&mut lines)? {
        parsed
            .push(without_comment(lines.line()), job)
            .map_err(|error| error.within(text.place(lines.number)))?;
    }
    let LibsvmRows { matrix, classes, queries, indices, line_starts, .. } = parsed;
    if matrix.dim().0 == 0 {
        return Err(Error::data("the file has no rows").with_remedy("check its name, and `format=`"));
    }
    if line_starts == [true, true, false] {
        job.warn(
            "no line has a class, and each starts with `0:` or `1:`, which was read as a feature; if that is \
             XGBoost's `class:weight`, take the weights off",
        );
    }
    // Rows of zeros have no index.
    let (min_index, max_index) = indices.unwrap_or((1, 1));
    let first = match (settings.optional("zero_based"), min_index) {
        (Some(false), 0) => {
            return Err(Error::data("the file has the index 0")
                .with_remedy("leave out `zero_based=false`")
                .at(settings.span("zero_based")));
        }
        (Some(true), _) | (None, 0) => 0,
        _ => 1,
    };
    let names = numbered_names(first, max_index + 1 - first, job)?;
    let matrix = matrix.framed(first, names.len());
    let rows = matrix.dim().0;
    let mut columns = Vec::new();
    for (position, (name, role)) in names.iter().zip(column_roles_in_file(&names, settings)?).enumerate() {
        let numbers = (0..rows).map(|row| matrix.row(row).get(position));
        columns.push(RawColumn::of_numbers(name, role, numbers));
    }
    for (name, role, encoder) in [("class", ColumnRole::Label, classes), ("qid", ColumnRole::Group, queries)]
    {
        let categorical = encoder.finish(name);
        if !categorical.levels.is_empty() && !columns.iter().any(|column| column.role == role) {
            columns.push(RawColumn::new(name, role, ColumnValues::Categorical(categorical)));
        }
    }
    let data =
        RawTable { rows, naming: ColumnNaming::Indices, columns, rules: ReadRules::default(), is_file: true }
            .assemble(settings, NumericCells::Sparse(matrix), job)?;
    let guessed = first == 1 && indices.is_some() && !settings.has("zero_based");
    let data = Data { indices: Some(IndexRange { first, last: max_index, guessed }), ..data };
    Ok((data, format!("LIBSVM, indices from {first}")))
}

/// The rows read so far.
struct LibsvmRows {
    matrix: Sparse,
    classes: LevelEncoder,
    queries: LevelEncoder,
    /// The smallest and the largest index.
    indices: Option<(usize, usize)>,
    /// Whether some line starts with `0:`, with `1:`, and with anything else.
    line_starts: [bool; 3],
    pairs: Vec<(usize, f64)>,
    allowance: MemoryAllowance,
}

impl LibsvmRows {
    fn new() -> Self {
        Self {
            matrix: Sparse::new(MAX_COLUMNS + 1),
            classes: LevelEncoder::default(),
            queries: LevelEncoder::default(),
            indices: None,
            line_starts: [false; 3],
            pairs: Vec::new(),
            allowance: MemoryAllowance::default(),
        }
    }

    fn push(&mut self, line: &str, job: &Job) -> Result<()> {
        self.line_starts[["0:", "1:"].iter().position(|start| line.starts_with(start)).unwrap_or(2)] = true;
        let mut words = words(line).peekable();
        let class = words.next_if(|word| !word.contains(':')).filter(|class| !is_missing(class));
        if let Some(several) = class.filter(|class| class.contains(',')) {
            return Err(Error::data(format!("the class {} has a comma in it", quoted(several)))
                .with_remedy("give each row one class; if this is not a LIBSVM file, name its `format=`"));
        }
        self.classes.push(class);
        self.queries.push(words.next_if(|word| word.starts_with("qid:")).map(|word| &word["qid:".len()..]));
        self.pairs.clear();
        for word in words {
            self.pairs.push(pair(word)?);
        }
        self.pairs.sort_unstable_by_key(|&(index, _)| index);
        if let Some(twice) = self.pairs.windows(2).find(|next| next[0].0 == next[1].0) {
            return Err(Error::data(format!("the index {} occurs twice", twice[0].0)).with_remedy("keep one"));
        }
        if let (Some(&(first, _)), Some(&(last, _))) = (self.pairs.first(), self.pairs.last()) {
            let (min_index, max_index) = self.indices.unwrap_or((first, last));
            self.indices = Some((min_index.min(first), max_index.max(last)));
        }
        self.matrix.ensure_capacity(self.pairs.len(), job)?;
        self.allowance.cover(self.classes.bytes() + self.queries.bytes(), "the classes", job)?;
        self.pairs.iter().for_each(|&(index, value)| self.matrix.push(index, value));
        self.matrix.end_row();
        Ok(())
    }
}

/// Moves to the next line that holds more than a comment.
fn advance(lines: &mut Lines) -> Result<bool> {
    while lines.advance()? {
        if !matches!(lines.line().trim_start().chars().next(), None | Some('#')) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A `#` inside a class name, such as `C#`, does not start a comment.
fn without_comment(line: &str) -> &str {
    let Some((before, after)) = line.split_once('#') else { return line };
    let (class, is_boundary) = (before.trim_start(), |c: char| c == ':' || c.is_ascii_whitespace());
    if class.is_empty() || class.contains(is_boundary) || level_number(class).is_some() {
        return before;
    }
    let past_class = after.trim_start_matches(|c| !is_boundary(c));
    past_class.find('#').map_or(line, |at| &line[..line.len() - past_class.len() + at])
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace()
}

pub fn pair(word: &str) -> Result<(usize, f64)> {
    let invalid =
        |problem: &str, remedy: &str| Error::data(format!("{} {problem}", quoted(word))).with_remedy(remedy);
    let digits = word.bytes().take_while(u8::is_ascii_digit).count();
    let Some(value) = word[digits..].strip_prefix(':').filter(|_| digits > 0) else {
        return Err(invalid(
            "is not an `index:value` pair",
            "write a whole number, a colon and a number, with no spaces",
        ));
    };
    let Some(index) = word[..digits].parse().ok().filter(|&index| index <= MAX_COLUMNS) else {
        return Err(Error::limit(format!(
            "the index in {} is past the limit of {MAX_COLUMNS}",
            quoted(word)
        ))
        .with_remedy("number the columns that are in use from 1"));
    };
    match fast_float2::parse::<f64, _>(value) {
        Ok(number) if number.is_infinite() => {
            Err(invalid("has an infinite value", "use a finite number, or `nan`"))
        }
        Ok(number) => Ok((index, number)),
        Err(_) if !value.is_empty() && is_missing_number(value) => Ok((index, f64::NAN)),
        Err(_) => {
            Err(invalid("has no number after its colon", "write it as in `3:0.5`, with a decimal point"))
        }
    }
}
