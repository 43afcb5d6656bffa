//! Building a graph from expressions. Unless it says otherwise, a tensor is a matrix of doubles, rows by columns.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use prost::Message;

use super::proto::*;
use crate::base::{Error, Job, Result};

/// Protocol Buffers hold no more.
const MAX_BYTES: f64 = i32::MAX as f64;

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Standard,
    MachineLearning,
    /// ONNX Runtime's own operators.
    Runtime,
}

pub struct Graph<'a> {
    proto: RefCell<GraphProto>,
    names: RefCell<Vec<String>>,
    /// No input's name starts with it.
    prefix: String,
    /// Each is above 0 for a row that limen would refuse.
    faults: RefCell<Vec<usize>>,
    pub job: &'a Job<'a>,
}

#[derive(Clone, Copy)]
pub struct Tensor<'g> {
    pub graph: &'g Graph<'g>,
    id: usize,
}

/// A tensor, or a number that is broadcast.
pub trait Operand<'g> {
    fn tensor_in(self, graph: &'g Graph<'g>) -> Tensor<'g>;
}

impl Domain {
    fn name_and_version(self) -> (&'static str, i64) {
        match self {
            Self::Standard => ("", 21),
            Self::MachineLearning => ("ai.onnx.ml", 5),
            Self::Runtime => ("com.microsoft", 1),
        }
    }
}

impl<'g> Graph<'g> {
    pub fn new<'n>(inputs: impl Iterator<Item = &'n str>, job: &'g Job<'g>) -> Self {
        let underscores =
            inputs.map(|name| name.len() - name.trim_start_matches('_').len()).max().unwrap_or(0);
        let proto = GraphProto { name: "limen".into(), ..GraphProto::default() };
        let prefix = "_".repeat(underscores + 1);
        Self { proto: proto.into(), names: RefCell::default(), prefix, faults: RefCell::default(), job }
    }

    fn named(&'g self, name: Option<&str>) -> Tensor<'g> {
        let mut names = self.names.borrow_mut();
        let id = names.len();
        names.push(name.map_or_else(|| format!("{}{id}", self.prefix), String::from));
        Tensor { graph: self, id }
    }

    /// Of one column.
    pub fn input(&'g self, name: &str, data_type: DataType) -> Tensor<'g> {
        self.proto.borrow_mut().input.push(ValueInfoProto::by_rows(name, data_type, Some(1)));
        self.named(Some(name))
    }

    pub fn output(&'g self, name: &str, value: Tensor<'g>, data_type: DataType, width: Option<usize>) {
        let (input, output) = (vec![value.name()], vec![name.into()]);
        let mut proto = self.proto.borrow_mut();
        proto.node.push(NodeProto { input, output, op_type: "Identity".into(), ..NodeProto::default() });
        proto.output.push(ValueInfoProto::by_rows(name, data_type, width));
    }

    pub fn node(
        &'g self,
        domain: Domain,
        operator: &str,
        inputs: &[Tensor],
        attribute: Vec<AttributeProto>,
    ) -> Tensor<'g> {
        let (made, domain) = (self.named(None), domain.name_and_version().0.into());
        let (input, output) = (inputs.iter().map(|input| input.name()).collect(), vec![made.name()]);
        self.proto.borrow_mut().node.push(NodeProto {
            input,
            output,
            op_type: operator.into(),
            attribute,
            domain,
        });
        made
    }

    pub fn constant(&'g self, value: TensorProto) -> Tensor<'g> {
        let made = self.named(None);
        self.proto.borrow_mut().initializer.push(TensorProto { name: made.name(), ..value });
        made
    }

    /// A vector, which is broadcast over the rows.
    pub fn numbers(&'g self, values: impl IntoIterator<Item = f64>) -> Tensor<'g> {
        let values = Vec::from_iter(values);
        self.constant(TensorProto::of_numbers(&[values.len()], values))
    }

    pub fn flags(&'g self, flags: impl IntoIterator<Item = bool>) -> Tensor<'g> {
        self.numbers(flags.into_iter().map(f64::from)).is("Greater", 0.0)
    }

    pub fn integers(&'g self, values: impl IntoIterator<Item = i64>) -> Tensor<'g> {
        let int64_data = Vec::from_iter(values);
        let shape = TensorProto::empty(DataType::Int64, &[int64_data.len()]);
        self.constant(TensorProto { int64_data, ..shape })
    }

    pub fn strings(&'g self, string_data: Vec<String>) -> Tensor<'g> {
        let shape = TensorProto::empty(DataType::String, &[string_data.len()]);
        self.constant(TensorProto { string_data, ..shape })
    }

    /// `fill` is given its zeros, row after row.
    pub fn matrix(&'g self, shape: [usize; 2], fill: impl FnOnce(&mut [f64])) -> Result<Tensor<'g>> {
        refuse_past_the_limit(8.0 * shape[0] as f64 * shape[1] as f64)?;
        let mut values = self.job.zeroed(shape[0], shape[1], "the ONNX model")?;
        fill(&mut values);
        Ok(self.constant(TensorProto::of_numbers(&shape, values)))
    }

    pub fn side_by_side(&'g self, parts: &[Tensor]) -> Tensor<'g> {
        self.node(Domain::Standard, "Concat", parts, vec![AttributeProto::int("axis", 1)])
    }

    /// A graph cannot fail, so a row that has any of these `flags` gets no results.
    pub fn refuse_rows(&'g self, flags: Tensor<'g>) {
        self.faults.borrow_mut().push(flags.to(DataType::Double).row_sums().id);
    }

    pub fn refused_rows(&'g self) -> Tensor<'g> {
        let faults: Vec<Tensor> = self.faults.borrow().iter().map(|&id| Tensor { graph: self, id }).collect();
        self.side_by_side(&faults).row_sums().is("Greater", 0.0)
    }

    pub fn to_bytes(&self, metadata: Vec<(&str, String)>) -> Result<Vec<u8>> {
        let graph = self.proto.take();
        let domains =
            [Domain::Standard, Domain::MachineLearning, Domain::Runtime].map(Domain::name_and_version);
        let used =
            domains.into_iter().filter(|(domain, _)| graph.node.iter().any(|node| node.domain == *domain));
        let model = ModelProto {
            // ONNX Runtime before 1.24 scores some splits of categories wrongly, and this makes it refuse the file.
            ir_version: 12,
            producer_name: "limen".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            opset_import: used
                .map(|(domain, version)| OperatorSetIdProto { domain: domain.into(), version })
                .collect(),
            graph: Some(graph),
            metadata_props: metadata
                .into_iter()
                .map(|(key, value)| StringStringEntryProto { key: key.into(), value })
                .collect(),
        };
        let length = model.encoded_len() as f64;
        refuse_past_the_limit(length)?;
        self.job.check_memory(length, "the ONNX model")?;
        Ok(model.encode_to_vec())
    }
}

fn refuse_past_the_limit(bytes: f64) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    Err(Error::limit("as ONNX, whose matrices are dense, the model is past that format's limit of 2 GB")
        .with_remedy("fit a smaller one, such as `logistic`, or serve it with limen"))
}

impl<'g> Tensor<'g> {
    fn name(self) -> String {
        self.graph.names.borrow()[self.id].clone()
    }

    /// An `operator` of the standard, with this as its first input.
    pub fn apply(self, operator: &str, others: &[Self], attributes: &[(&str, i64)]) -> Self {
        let attributes = attributes.iter().map(|&(name, value)| AttributeProto::int(name, value)).collect();
        self.graph.node(Domain::Standard, operator, &[&[self], others].concat(), attributes)
    }

    /// Such as `Exp` or `IsNaN`.
    pub fn map(self, operator: &str) -> Self {
        self.apply(operator, &[], &[])
    }

    /// Such as `Max` or `MatMul`.
    pub fn with(self, operator: &str, other: impl Operand<'g>) -> Self {
        self.apply(operator, &[other.tensor_in(self.graph)], &[])
    }

    /// A comparison such as `Less`, which gives flags.
    pub fn is(self, relation: &str, other: impl Operand<'g>) -> Self {
        self.with(relation, other)
    }

    /// Of flags.
    pub fn choose(self, if_set: impl Operand<'g>, otherwise: impl Operand<'g>) -> Self {
        self.apply("Where", &[if_set.tensor_in(self.graph), otherwise.tensor_in(self.graph)], &[])
    }

    pub fn to(self, data_type: DataType) -> Self {
        self.apply("Cast", &[], &[("to", data_type as i64)])
    }

    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.with("Max", low).with("Min", high)
    }

    pub fn slices(self, axis: i64, positions: impl IntoIterator<Item = usize>) -> Self {
        self.apply(
            "Gather",
            &[self.graph.integers(positions.into_iter().map(|at| at as i64))],
            &[("axis", axis)],
        )
    }

    pub fn columns(self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.slices(1, positions)
    }

    /// Of a table: the item, or the row, at each of these integer `positions`.
    pub fn at(self, positions: Self) -> Self {
        self.with("Gather", positions)
    }

    /// A length of 0 is the old one, and one of −1 is whatever is left.
    pub fn reshaped(self, shape: &[i64]) -> Self {
        self.with("Reshape", self.graph.integers(shape.iter().copied()))
    }

    /// Over the last axis, whose length becomes 1.
    pub fn row_sums(self) -> Self {
        self.with("ReduceSum", self.graph.integers([-1]))
    }

    pub fn row_maxima(self) -> Self {
        self.with("ReduceMax", self.graph.integers([-1]))
    }

    /// The position of each row's first highest value.
    pub fn argmax(self) -> Self {
        self.apply("ArgMax", &[], &[("axis", 1)])
    }

    /// Of strings: the integer that each of the `keys` stands for.
    pub fn looked_up(self, keys: impl IntoIterator<Item = (String, i64)>, otherwise: i64) -> Self {
        let (keys, values) = keys.into_iter().unzip();
        self.label_encoder(AttributeProto::strings("keys_strings", keys), values, otherwise)
    }

    pub fn label_encoder(self, keys: AttributeProto, values: Vec<i64>, otherwise: i64) -> Self {
        let attributes = vec![
            keys,
            AttributeProto::ints("values_int64s", values),
            AttributeProto::int("default_int64", otherwise),
        ];
        self.graph.node(Domain::MachineLearning, "LabelEncoder", &[self], attributes)
    }
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn tensor_in(self, _: &'g Graph<'g>) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn tensor_in(self, graph: &'g Graph<'g>) -> Tensor<'g> {
        graph.constant(TensorProto::of_numbers(&[], vec![self]))
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident),*) => {$(
        impl<'g, T: Operand<'g>> $name<T> for Tensor<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(stringify!($name), other)
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Tensor<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map("Neg")
    }
}
