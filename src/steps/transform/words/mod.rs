//! `words`: text becomes a bag of words, with a sparse column for each term of the training rows.

mod tokenizer;
mod vocabulary;

use std::sync::Arc;

use super::{FittedTransformer, Transformer};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::Sparse;
use crate::data::{
    Column, ColumnType, Features, TrainingSet, column_names, encode_sparsely, encoded_columns, unused_name,
};
use crate::persist::{SavedVocabulary, SavedWords, TransformState, inconsistent, require};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};
use tokenizer::Tokenizer;
pub use tokenizer::{is_in_words, is_written_without_spaces};
use vocabulary::Vocabulary;

const MAX_NGRAMS: usize = 5;

pub const STEP: Step = Step {
    name: "words",
    summary: "Replaces each column of text by sparse counts of the words that the training rows have.",
    example: "words(tfidf=true) | linear_svm",
    options: &[
        Spec::new(
            "tfidf",
            Kind::BOOLEAN,
            "weighs each count by how rare its word is, and gives each text length 1",
        )
        .or("false"),
        Spec::new(
            "ngrams",
            Kind::Integer { min: 1, max: MAX_NGRAMS as u64, or: &[] },
            "also counts runs of up to this many words",
        )
        .or("1"),
        Spec::new("min_rows", Kind::at_least(1), "leaves out a word that fewer training rows have").or("1"),
    ],
    role: Role::Transform { build, restore },
};

struct Words {
    tfidf: bool,
    ngrams: usize,
    min_rows: usize,
}

struct FittedWords {
    ngrams: usize,
    /// One for each column of text.
    vocabularies: Vec<Vocabulary>,
    /// The positions of those columns, and of the others, which come out first and one-hot encoded.
    texts: Vec<usize>,
    others: Vec<usize>,
    columns: Arc<[Column]>,
    sources: Vec<Option<usize>>,
    parents: Vec<usize>,
}

fn build(settings: &Settings) -> Result<Box<dyn Transformer>> {
    Ok(Box::new(Words {
        tfidf: settings.get("tfidf")?,
        ngrams: settings.get("ngrams")?,
        min_rows: settings.get("min_rows")?,
    }))
}

fn is_text(column: &Column) -> bool {
    column.column_type == ColumnType::Text
}

impl Transformer for Words {
    fn output_width(&self, _: usize, width: f64) -> f64 {
        const WORDS_IN_A_TEXT: f64 = 50.0;
        width + WORDS_IN_A_TEXT * self.ngrams as f64
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let texts: Vec<_> =
            set.features.data_columns().filter(|column| column.column_type == ColumnType::Text).collect();
        if texts.is_empty() {
            return Err(Error::data("`words` found no column of text")
                .with_remedy("name it with `text=` when loading"));
        }
        let vocabularies = job.map(&texts, |column| Vocabulary::fit(column, &set.weights, self, job))?;
        if vocabularies.iter().all(|vocabulary| vocabulary.terms.is_empty()) {
            return Err(Error::data(format!("`words` found no word to count in {}", quoted(texts[0].name)))
                .with_remedy("a word has two letters or more, and is in at least `min_rows` rows"));
        }
        Ok(FittedWords::of(self.ngrams, vocabularies, &set.features.columns))
    }
}

fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Words(SavedWords { ngrams: ngrams @ 1..=MAX_NGRAMS, vocabularies }) = state else {
        return Err(inconsistent());
    };
    let is_valid = |SavedVocabulary { terms, idf }: &SavedVocabulary| {
        let is_idf =
            |idf: &Vec<f64>| idf.len() == terms.len() && idf.iter().all(|value| (0.5..1e3).contains(value));
        terms.is_sorted_by(|a, b| a < b) && idf.iter().all(is_idf)
    };
    require(vocabularies.len() == columns.iter().filter(|column| is_text(column)).count())?;
    require(vocabularies.iter().all(is_valid) && vocabularies.iter().any(|own| !own.terms.is_empty()))?;
    let restored = |own: SavedVocabulary| Vocabulary { terms: own.terms.into_iter().collect(), idf: own.idf };
    Ok(FittedWords::of(ngrams, vocabularies.into_iter().map(restored).collect(), columns))
}

impl FittedWords {
    fn of(ngrams: usize, vocabularies: Vec<Vocabulary>, inputs: &[Column]) -> Box<dyn FittedTransformer> {
        let (texts, others): (Vec<usize>, Vec<usize>) =
            (0..inputs.len()).partition(|&at| is_text(&inputs[at]));
        let mut columns = encoded_columns(&crate::data::pick(inputs, &others));
        let mut taken = column_names(&columns);
        for (&at, vocabulary) in texts.iter().zip(&vocabularies) {
            let names = vocabulary
                .terms
                .iter()
                .map(|term| unused_name([&inputs[at].name, ":", term].concat(), &mut taken));
            columns.extend(names.map(Column::number));
        }
        let of_input = |&at: &usize| {
            std::iter::repeat_n(inputs[at].levels().is_none().then_some(at), inputs[at].encoded_width())
        };
        let sources =
            others.iter().flat_map(of_input).chain(std::iter::repeat(None)).take(columns.len()).collect();
        let widths = others
            .iter()
            .map(|&at| inputs[at].encoded_width())
            .chain(vocabularies.iter().map(|own| own.terms.len()));
        let parents = others
            .iter()
            .chain(&texts)
            .zip(widths)
            .flat_map(|(&at, width)| std::iter::repeat_n(at, width))
            .collect();
        Box::new(Self { ngrams, vocabularies, texts, others, columns: columns.into(), sources, parents })
    }

    /// The cells of the words in some `rows`, and where each row's end.
    fn counts(&self, features: &Features, rows: std::ops::Range<usize>) -> (Vec<(usize, f64)>, Vec<usize>) {
        let (mut tokenizer, mut cells, mut ends) = (Tokenizer::default(), Vec::new(), Vec::new());
        let columns: Vec<_> = self.texts.iter().map(|&at| features.data_column(at)).collect();
        let first = self.columns.len() - self.vocabularies.iter().map(|own| own.terms.len()).sum::<usize>();
        for row in rows {
            let mut first = first;
            for (column, vocabulary) in columns.iter().zip(&self.vocabularies) {
                if let Some((texts, code)) = column.strings().zip(column.code(row)) {
                    vocabulary.count(&texts[code], self.ngrams, first, &mut tokenizer, &mut cells);
                }
                first += vocabulary.terms.len();
            }
            ends.push(cells.len());
        }
        (cells, ends)
    }
}

impl FittedTransformer for FittedWords {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        const CHUNK: usize = 256;
        const CHUNKS_AT_ONCE: usize = 32;
        let (rows, mut out, mut row) = (features.rows(), Sparse::new(self.columns.len()), 0);
        while row < rows {
            let starts: Vec<usize> = (row..rows).step_by(CHUNK).take(CHUNKS_AT_ONCE).collect();
            for (cells, ends) in
                job.map(starts, |start| Ok(self.counts(features, start..rows.min(start + CHUNK))))?
            {
                for (start, &end) in [0].iter().chain(&ends).copied().zip(&ends) {
                    out.ensure_capacity(self.others.len() + end - start, job)?;
                    encode_sparsely(
                        self.others.iter().map(|&at| (&features.columns[at], features.row(row).get(at))),
                        &mut out,
                    );
                    cells[start..end].iter().for_each(|&(column, value)| out.push(column, value));
                    out.end_row();
                    row += 1;
                }
            }
        }
        Ok(Features::new(self.columns.clone(), out))
    }

    /// A row of numbers holds no text.
    fn apply_row(&self, _: &[f64], _: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        Ok(false)
    }

    fn parents(&self) -> Option<Vec<usize>> {
        Some(self.parents.clone())
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    fn sources(&self) -> Option<Vec<Option<usize>>> {
        Some(self.sources.clone())
    }

    fn state(&self) -> TransformState {
        let saved = |own: &Vocabulary| SavedVocabulary {
            terms: own.terms.iter().cloned().collect(),
            idf: own.idf.clone(),
        };
        TransformState::Words(SavedWords {
            ngrams: self.ngrams,
            vocabularies: self.vocabularies.iter().map(saved).collect(),
        })
    }
}
