//! The terms of one column of text, and each row's counts of them.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::Words;
use super::tokenizer::Tokenizer;
use crate::base::{Job, MemoryAllowance, Result};
use crate::data::DataColumn;

pub struct Vocabulary {
    /// In sorted order.
    pub terms: IndexSet<String, RandomState>,
    /// For each term, ln((1 + n)/(1 + the rows that have it)) + 1, as in scikit-learn.
    pub idf: Option<Vec<f64>>,
}

/// The rows that have a term.
#[derive(Default)]
struct Occurrences {
    rows: usize,
    weight: f64,
    /// The text that had it last, from 1.
    last_text: usize,
}

impl Vocabulary {
    /// From the training rows, which have these `weights`. Equal texts are read once.
    pub fn fit(column: &DataColumn, weights: &[f64], options: &Words, job: &Job) -> Result<Self> {
        let texts = column.strings().map_or(&[][..], |texts| texts);
        let mut uses = vec![(0, 0.0); texts.len()];
        for (code, weight) in (0..weights.len()).filter_map(|row| Some((column.code(row)?, weights[row]))) {
            uses[code] = (uses[code].0 + 1, uses[code].1 + weight);
        }
        let (mut found, mut tokenizer) =
            (IndexMap::<String, Occurrences, RandomState>::default(), Tokenizer::default());
        let (mut allowance, mut bytes) = (MemoryAllowance::default(), 0);
        for ((text, &(rows, weight)), number) in
            texts.iter().zip(&uses).zip(1..).filter(|((_, uses), _)| uses.0 > 0)
        {
            job.checkpoint()?;
            for term in tokenizer.terms(text, options.ngrams) {
                let at = match found.get_index_of(term) {
                    Some(at) => at,
                    None => {
                        // It will stand here, and in the names of columns.
                        bytes += 4 * (term.len() + column.name.len()) + 300;
                        allowance
                            .cover(bytes, "the vocabulary", job)
                            .map_err(|error| error.with_remedy("lower `ngrams=`"))?;
                        found.insert_full(term.into(), Occurrences::default()).0
                    }
                };
                if found[at].last_text != number {
                    found[at] = Occurrences {
                        rows: found[at].rows + rows,
                        weight: found[at].weight + weight,
                        last_text: number,
                    };
                }
            }
        }
        // A row with a count is several rows.
        found.retain(|_, own| own.weight.max(own.rows as f64) >= options.min_rows as f64);
        found.sort_unstable_keys();
        let total: f64 = weights.iter().sum();
        let idf = || found.values().map(|own| ((1.0 + total) / (1.0 + own.weight)).ln() + 1.0).collect();
        Ok(Self { idf: options.tfidf.then(idf), terms: found.into_keys().collect() })
    }

    /// Adds the cells of a `text` to `cells`, in ascending order of their columns, which count from `first`.
    pub fn count(
        &self,
        text: &str,
        ngrams: usize,
        first: usize,
        tokenizer: &mut Tokenizer,
        cells: &mut Vec<(usize, f64)>,
    ) {
        let mut terms: Vec<usize> =
            tokenizer.terms(text, ngrams).filter_map(|term| self.terms.get_index_of(term)).collect();
        terms.sort_unstable();
        let (start, idf) = (cells.len(), |term: usize| self.idf.as_ref().map_or(1.0, |idf| idf[term]));
        cells.extend(terms.chunk_by(usize::eq).map(|run| (first + run[0], run.len() as f64 * idf(run[0]))));
        if self.idf.is_some() {
            let length = cells[start..].iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
            cells[start..].iter_mut().for_each(|(_, value)| *value /= length);
        }
    }
}
