//! A whole model as an ONNX graph, from raw columns to the decision. It computes in doubles throughout.

mod features;
mod graph;
mod learners;
mod links;
mod proto;
mod scores;
mod transforms;
mod trees;
mod words;

use crate::base::{Error, Job, Result};
use crate::data::{column_names, unused_name};
use crate::model::Model;
use crate::persist::SavedDecision;
use features::GraphFeatures;
use graph::{Graph, Tensor};
use learners::PipelineOutputs;
use proto::DataType;

pub fn encode(model: &Model, job: &Job) -> Result<Vec<u8>> {
    const BYTES_PER_COLUMN: f64 = 1000.0;
    let (saved, schema, classes) = (model.pipeline.save(), &model.schema, &model.pipeline.classes);
    job.check_memory(BYTES_PER_COLUMN * schema.columns.len() as f64, "the ONNX model")?;
    let mut inputs = column_names(&schema.columns);
    inputs.extend(
        saved.decision.costs.iter().flat_map(|costs| [&costs.fp_column, &costs.fn_column]).flatten().cloned(),
    );
    let graph = &Graph::new(inputs.iter().map(String::as_str), job);
    let features = GraphFeatures::of_inputs(graph, schema);
    let outputs = learners::pipeline(&features, &saved, classes.count())?;
    let targets = labels(model, &saved.decision, &features, &outputs)?;
    graph.refuse_rows(outputs.scores.map("Abs").is("Less", f64::INFINITY).map("Not"));

    let mut name_of = |output: &str| {
        if !inputs.contains(output) {
            return output.to_string();
        }
        let other = unused_name(format!("predicted_{output}"), &mut inputs);
        job.warn(format!("an input is called `{output}`, so that output is called `{other}`"));
        other
    };
    let (is_refused, count) = (graph.refused_rows(), classes.count());
    let names = graph.strings([classes.target_names(), vec![String::new()]].concat());
    let labels = names.at(is_refused.choose(graph.integers([count as i64]), targets).reshaped(&[-1]));
    graph.output(&name_of("label"), labels, DataType::String, None);
    graph.output(
        &name_of("score"),
        is_refused.choose(f64::NAN, outputs.scores),
        DataType::Double,
        Some(classes.score_columns()),
    );
    if let Some(probabilities) = outputs.probabilities {
        let in_order = probabilities.columns((0..count).map(|class| classes.target_index(class)));
        graph.output(
            &name_of("probabilities"),
            is_refused.choose(f64::NAN, in_order),
            DataType::Double,
            Some(count),
        );
    }
    let names = serde_json::to_string(&classes.names).map_err(Error::internal)?;
    let positive = classes.positive_name().map(|name| ("positive", name.into()));
    graph.to_bytes(
        [("recipe", model.recipe.clone()), ("classes", names)].into_iter().chain(positive).collect(),
    )
}

/// A column of integers, as steps number the classes.
fn labels<'g>(
    model: &Model,
    decision: &SavedDecision,
    features: &GraphFeatures<'g>,
    &PipelineOutputs { scores, probabilities }: &PipelineOutputs<'g>,
) -> Result<Tensor<'g>> {
    let (graph, classes) = (scores.graph, model.pipeline.classes.count());
    let weighed =
        decision.costs.as_ref().zip(probabilities).filter(|_| model.pipeline.decision.weighs_costs());
    let Some((costs, probabilities)) = weighed else {
        return Ok(if classes > 2 {
            scores.argmax()
        } else {
            scores.is("GreaterOrEqual", decision.threshold).to(DataType::Int64)
        });
    };
    if let Some(matrix) = costs.matrix.as_ref().filter(|_| classes > 2) {
        let gains = graph.matrix([classes; 2], |cells| {
            cells.iter_mut().zip(&matrix.cells).for_each(|(cell, cost)| *cell = -cost)
        })?;
        return Ok(probabilities.with("MatMul", gains).argmax());
    }
    let log_cost = |name: &String| {
        let feature = model.schema.columns.iter().position(|column| column.name == *name);
        let costs =
            feature.map_or_else(|| graph.input(name, DataType::Double), |at| features.values.columns([at]));
        graph.refuse_rows(
            costs.is("GreaterOrEqual", 0.0).with("And", costs.is("Less", f64::INFINITY)).map("Not"),
        );
        costs.map("Log")
    };
    let of_fp = costs.fp_column.as_ref().map(log_cost);
    let of_fn =
        if costs.fn_column == costs.fp_column { of_fp } else { costs.fn_column.as_ref().map(log_cost) };
    let margins = links::log_odds(scores, &decision.link) - decision.threshold;
    let margins = of_fp.map_or(margins, |cost| margins - cost);
    Ok(of_fn.map_or(margins, |cost| margins + cost).is("GreaterOrEqual", 0.0).to(DataType::Int64))
}
