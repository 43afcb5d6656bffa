//! `words`. The standard cannot split text at a pattern, so this takes ONNX Runtime's `Tokenizer`.
//!
//! `StringNormalizer` would make the lower case depend on the server's locales. So each word is split into letters, a
//! letter has one code in either case, and a word is known by a weighted sum of its codes.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::features::GraphFeatures;
use super::graph::{Domain, Tensor};
use super::proto::{AttributeProto, DataType};
use crate::data::{ColumnType, mix};
use crate::persist::{SavedVocabulary, SavedWords};
use crate::steps::transform::words::{is_in_words, is_written_without_spaces};

/// The one letter whose lower case is two characters, and those.
const DOTTED_I: [&str; 2] = ["İ", "i\u{307}"];
const CODE_BITS: u32 = 28;

pub fn counts<'g>(features: &GraphFeatures<'g>, saved: &SavedWords) -> GraphFeatures<'g> {
    let others =
        Vec::from_iter((0..features.types.len()).filter(|&at| features.types[at] != ColumnType::Text));
    let mut all = (!others.is_empty()).then(|| features.select(&others).one_hot(0.0));
    for (&text, vocabulary) in
        features.texts.iter().zip(&saved.vocabularies).filter(|(_, own)| !own.terms.is_empty())
    {
        let (counts, width) = (term_counts(text, vocabulary), vocabulary.terms.len());
        all = Some(match all {
            Some(all) => all.extended(counts, width, ColumnType::Number),
            None => GraphFeatures::of_numbers(counts, width),
        });
    }
    GraphFeatures { texts: Vec::new(), ..all.unwrap_or_else(|| features.clone()) }
}

fn term_counts<'g>(text: Tensor<'g>, vocabulary: &SavedVocabulary) -> Tensor<'g> {
    let (graph, words) = (text.graph, vocabulary.terms.iter().flat_map(|term| term.split(' ')));
    let ids: IndexMap<&str, i64> = BTreeSet::from_iter(words).into_iter().zip(0..).collect();
    let mut terms: Vec<(Vec<i64>, i64)> = vocabulary
        .terms
        .iter()
        .map(|term| term.split(' ').map(|word| ids[word]).collect())
        .zip(0..)
        .collect();
    terms.sort_by_key(|(words, _)| words.len());
    let longest = terms.last().map_or(1, |(words, _)| words.len());
    let start_of =
        |length| terms.iter().map(|(words, _)| words.len()).filter(|&own| own < length).sum::<usize>() as i64;
    let attributes = vec![
        AttributeProto::string("mode", "TF"),
        AttributeProto::int("min_gram_length", 1),
        AttributeProto::int("max_gram_length", longest as i64),
        AttributeProto::int("max_skip_count", 0),
        AttributeProto::ints("ngram_counts", (1..=longest).map(start_of).collect()),
        AttributeProto::ints("ngram_indexes", terms.iter().map(|&(_, column)| column).collect()),
        AttributeProto::ints("pool_int64s", terms.iter().flat_map(|(words, _)| words.clone()).collect()),
    ];
    let counts = graph
        .node(Domain::Standard, "TfIdfVectorizer", &[word_ids(text, &ids)], attributes)
        .to(DataType::Double);
    let Some(idf) = &vocabulary.idf else { return counts };
    let weighted = counts * graph.numbers(idf.iter().copied());
    weighted / (weighted * weighted).row_sums().map("Sqrt").with("Max", f64::MIN_POSITIVE)
}

/// A row for each text, with the id of each of its words, or else −1.
fn word_ids<'g>(text: Tensor<'g>, ids: &IndexMap<&str, i64>) -> Tensor<'g> {
    let graph = text.graph;
    let spellings = || {
        ids.iter()
            .flat_map(|(word, &id)| [(word.to_string(), id), (word.replace(DOTTED_I[1], DOTTED_I[0]), id)])
    };
    let alphabet: BTreeSet<char> = spellings().flat_map(|(word, _)| Vec::from_iter(word.chars())).collect();
    let code = |letter: char| 2 + (mix(1, letter.into()) >> (64 - CODE_BITS)) as i64;
    // One letter more than any word has tells the longer words apart. No sum overflows.
    let length = ids.keys().map(|word| word.chars().count()).max().unwrap_or(0) + 1;
    let weights: Vec<i64> =
        (0..length).map(|at| 1 + (mix(2, at as u64) >> (CODE_BITS + 3 + length.ilog2())) as i64).collect();
    let sum_of = |word: &str| word.chars().zip(&weights).map(|(letter, weight)| code(letter) * weight).sum();
    let (sums, known): (Vec<i64>, _) =
        spellings().map(|(word, id)| (sum_of(&word), id)).collect::<IndexMap<i64, i64>>().into_iter().unzip();

    // An unknown word at its end leaves no batch without words.
    let unknown = (2..).map(|length| "_".repeat(length)).find(|word| !ids.contains_key(word.as_str()));
    let text = text.with("StringConcat", graph.strings(vec![format!(" {}", unknown.unwrap_or_default())]));
    let pattern = format!(
        "{}|{}{{2,}}",
        class(is_written_without_spaces),
        class(|own| is_in_words(own) && !is_written_without_spaces(own))
    );
    let letters = tokens(tokens(text.reshaped(&[-1]), &pattern), ".");
    let letters = letters.apply("Slice", &[0, length as i64, 2].map(|own| graph.integers([own])), &[]);
    let codes = (char::MIN..=char::MAX).filter_map(|letter| {
        let lower = if letter.to_lowercase().len() == 1 { letter.to_lowercase().next()? } else { letter };
        alphabet.contains(&lower).then(|| (letter.to_string(), code(lower)))
    });
    let codes = letters.looked_up(codes.chain([(String::new(), 0)]), 1);
    let weights = graph.integers(weights).apply(
        "Slice",
        &[graph.integers([0]), codes.apply("Shape", &[], &[("start", 2)])],
        &[],
    );
    codes.with("MatMul", weights).label_encoder(AttributeProto::ints("keys_int64s", sums), known, -1)
}

/// The matches of the `pattern` along a new axis, which is padded with empty strings.
fn tokens<'g>(strings: Tensor<'g>, pattern: &str) -> Tensor<'g> {
    let attributes = vec![
        AttributeProto::string("tokenexp", pattern),
        AttributeProto::string("pad_value", ""),
        AttributeProto::int("mark", 0),
        AttributeProto::int("mincharnum", 1),
    ];
    strings.graph.node(Domain::Runtime, "Tokenizer", &[strings], attributes)
}

/// In the syntax of RE2.
fn class(has: impl Fn(char) -> bool) -> String {
    let members: Vec<u32> = (char::MIN..=char::MAX).filter(|&own| has(own)).map(u32::from).collect();
    let ranges = members
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| format!("\\x{{{:x}}}-\\x{{{:x}}}", run[0], run[run.len() - 1]));
    format!("[{}]", String::from_iter(ranges))
}
