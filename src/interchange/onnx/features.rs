//! The inputs, and the features that steps pass to each other.

use indexmap::IndexMap;

use super::graph::{Graph, Tensor};
use super::proto::DataType;
use crate::base::wording::format_number;
use crate::data::{Column, ColumnType, LevelIndex, ReadRules, Schema, UNSEEN};

/// The values are as [`Features`](crate::data::Features) hold them, and a text has 0 unless it is missing.
#[derive(Clone)]
pub struct GraphFeatures<'g> {
    pub values: Tensor<'g>,
    pub types: Vec<ColumnType>,
    /// The strings of each column of text, which are empty where it is missing.
    pub texts: Vec<Tensor<'g>>,
}

impl<'g> GraphFeatures<'g> {
    /// Gives the graph an input for each column.
    pub fn of_inputs(graph: &'g Graph<'g>, schema: &Schema) -> Self {
        let (rules, mut texts) = (&schema.rules, Vec::new());
        let read = |Column { name, column_type }: &Column| match column_type {
            ColumnType::Category(levels) => level_codes(graph.input(name, DataType::String), levels, rules),
            ColumnType::Text => {
                let text = graph.input(name, DataType::String);
                let codes = level_codes(text, &[], rules);
                texts.push(codes.map("IsNaN").choose(graph.strings(vec![String::new()]), text));
                codes * 0.0
            }
            _ => graph.input(name, DataType::Double),
        };
        let values = graph.side_by_side(&schema.columns.iter().map(read).collect::<Vec<_>>());
        graph.refuse_rows(values.map("Abs").is("Equal", f64::INFINITY));
        let types = schema.columns.iter().map(|column| column.column_type.clone()).collect();
        let mut features = Self { values, types, texts };
        for &code in &rules.missing_numbers {
            let is_code = features.values.is("Equal", code).with("And", features.are_numbers());
            features.values = is_code.choose(f64::NAN, features.values);
        }
        features
    }

    pub fn of_numbers(values: Tensor<'g>, width: usize) -> Self {
        Self { values, types: vec![ColumnType::Number; width], texts: Vec::new() }
    }

    /// A flag for each column.
    pub fn are_numbers(&self) -> Tensor<'g> {
        self.values.graph.flags(self.types.iter().map(|own| *own == ColumnType::Number))
    }

    pub fn select(&self, positions: &[usize]) -> Self {
        Self {
            values: self.values.columns(positions.iter().copied()),
            types: crate::data::pick(&self.types, positions),
            ..self.clone()
        }
    }

    /// With `count` more columns, of one type.
    pub fn extended(mut self, more: Tensor<'g>, count: usize, column_type: ColumnType) -> Self {
        self.values = more.graph.side_by_side(&[self.values, more]);
        self.types.extend(std::iter::repeat_n(column_type, count));
        self
    }

    /// With a column for each level, which holds `missing` if the category is.
    pub fn one_hot(&self, missing: f64) -> Self {
        if !self.types.iter().any(|own| matches!(own, ColumnType::Category(_))) {
            return self.clone();
        }
        let (mut sources, mut codes, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (at, own) in self.types.iter().enumerate() {
            match own {
                ColumnType::Category(levels) => codes.extend((0..levels.len()).map(|code| code as f64)),
                _ => codes.push(f64::NAN),
            }
            sources.resize(codes.len(), at);
            types.resize(codes.len(), if own.has_strings() { ColumnType::Number } else { own.clone() });
        }
        let (graph, values) = (self.values.graph, self.values.columns(sources));
        let is_level = graph.flags(codes.iter().map(|code| !code.is_nan()));
        let indicators = values
            .map("IsNaN")
            .choose(missing, values.is("Equal", graph.numbers(codes)).to(DataType::Double));
        Self { values: is_level.choose(indicators, values), types, texts: self.texts.clone() }
    }

    /// For a step that takes only finite numbers.
    pub fn finite_and_encoded(&self) -> Self {
        self.values.graph.refuse_rows(self.values.map("Abs").is("Less", f64::INFINITY).map("Not"));
        self.one_hot(0.0)
    }
}

/// `predict` matches a level by its value too, so the usual other spellings of numbers and truths are keys.
fn level_codes<'g>(strings: Tensor<'g>, levels: &[String], rules: &ReadRules) -> Tensor<'g> {
    let (index, [unseen, missing]) =
        (LevelIndex::new(levels), [levels.len() as i64, levels.len() as i64 + 1]);
    let of_number = |number: f64| [format_number(number), format!("{number:.1}")];
    let gaps =
        rules.missing_numbers.iter().copied().flat_map(of_number).chain(rules.missing_words.iter().cloned());
    let mut keys: IndexMap<String, i64> = gaps.chain([String::new()]).map(|gap| (gap, missing)).collect();
    let truths = ["true", "True", "TRUE", "false", "False", "FALSE"].map(String::from);
    let numbers = levels.iter().filter_map(|level| level.parse().ok()).chain([0.0, 1.0]).flat_map(of_number);
    for spelling in levels.iter().cloned().chain(truths).chain(numbers) {
        keys.extend(index.find(&spelling).map(|code| (spelling, code as i64)));
    }
    let codes = (0..levels.len()).map(|code| code as f64).chain([UNSEEN, f64::NAN]);
    strings.graph.numbers(codes).at(strings.looked_up(keys, unseen))
}
