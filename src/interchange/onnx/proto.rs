//! The part of `onnx.proto` that limen writes, with its names and its field numbers.

use prost::Message;

#[derive(Clone, Copy)]
pub enum DataType {
    Uint8 = 2,
    Int64 = 7,
    String = 8,
    Double = 11,
}

#[derive(Message)]
pub struct ModelProto {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(string, tag = "3")]
    pub producer_version: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<GraphProto>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSetIdProto>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<StringStringEntryProto>,
}

#[derive(Message)]
pub struct OperatorSetIdProto {
    #[prost(string, required, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct StringStringEntryProto {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct GraphProto {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<NodeProto>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<TensorProto>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfoProto>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfoProto>,
}

#[derive(Message)]
pub struct NodeProto {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<AttributeProto>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
pub struct AttributeProto {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(int64, optional, tag = "3")]
    pub i: Option<i64>,
    #[prost(string, optional, tag = "4")]
    pub s: Option<String>,
    #[prost(message, optional, tag = "5")]
    pub t: Option<TensorProto>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    pub strings: Vec<String>,
    #[prost(int32, tag = "20")]
    pub r#type: i32,
}

#[derive(Message)]
pub struct TensorProto {
    #[prost(int64, repeated, tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub data_type: i32,
    /// Also for bytes.
    #[prost(int32, repeated, tag = "5")]
    pub int32_data: Vec<i32>,
    #[prost(string, repeated, tag = "6")]
    pub string_data: Vec<String>,
    #[prost(int64, repeated, tag = "7")]
    pub int64_data: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(double, repeated, tag = "10")]
    pub double_data: Vec<f64>,
}

#[derive(Message)]
pub struct ValueInfoProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, required, tag = "2")]
    r#type: TypeProto,
}

#[derive(Message)]
struct TypeProto {
    #[prost(message, required, tag = "1")]
    tensor_type: TensorTypeProto,
}

#[derive(Message)]
struct TensorTypeProto {
    #[prost(int32, tag = "1")]
    elem_type: i32,
    #[prost(message, required, tag = "2")]
    shape: TensorShapeProto,
}

#[derive(Message)]
struct TensorShapeProto {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<DimensionProto>,
}

#[derive(Message)]
struct DimensionProto {
    #[prost(int64, optional, tag = "1")]
    dim_value: Option<i64>,
    #[prost(string, optional, tag = "2")]
    dim_param: Option<String>,
}

impl ValueInfoProto {
    /// A vector with an item for each row, or else a matrix of this `width`.
    pub fn by_rows(name: &str, data_type: DataType, width: Option<usize>) -> Self {
        let rows = DimensionProto { dim_value: None, dim_param: Some("rows".into()) };
        let columns = width.map(|width| DimensionProto { dim_value: Some(width as i64), dim_param: None });
        let shape = TensorShapeProto { dim: std::iter::once(rows).chain(columns).collect() };
        Self {
            name: name.into(),
            r#type: TypeProto { tensor_type: TensorTypeProto { elem_type: data_type as i32, shape } },
        }
    }
}

impl TensorProto {
    pub fn empty(data_type: DataType, shape: &[usize]) -> Self {
        let dims = shape.iter().map(|&length| length as i64).collect();
        Self { dims, data_type: data_type as i32, ..Self::default() }
    }

    pub fn of_numbers(shape: &[usize], values: Vec<f64>) -> Self {
        Self { double_data: values, ..Self::empty(DataType::Double, shape) }
    }
}

/// `type` says which field is set.
impl AttributeProto {
    pub fn int(name: &str, value: i64) -> Self {
        Self { name: name.into(), r#type: 2, i: Some(value), ..Self::default() }
    }

    pub fn string(name: &str, value: &str) -> Self {
        Self { name: name.into(), r#type: 3, s: Some(value.into()), ..Self::default() }
    }

    pub fn tensor(name: &str, value: TensorProto) -> Self {
        Self { name: name.into(), r#type: 4, t: Some(value), ..Self::default() }
    }

    pub fn ints(name: &str, ints: Vec<i64>) -> Self {
        Self { name: name.into(), r#type: 7, ints, ..Self::default() }
    }

    pub fn strings(name: &str, strings: Vec<String>) -> Self {
        Self { name: name.into(), r#type: 8, strings, ..Self::default() }
    }
}
