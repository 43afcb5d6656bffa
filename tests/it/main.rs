//! The library, tested through its public API. One program, because each would link all the dependencies again.

mod bayes;
mod c_abi;
mod common;
mod comparison;
mod conformance;
mod decisions;
mod figures;
mod formats;
mod header;
mod linear;
mod maps;
mod mistakes;
mod mlp;
mod model_files;
mod other_programs;
mod plots;
mod reading;
mod sampler_properties;
mod samplers;
mod shared_folds;
mod sparse;
mod steps;
mod svm;
mod tuning;
mod useless_fits;
mod validation;
