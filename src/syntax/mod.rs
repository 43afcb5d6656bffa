//! The text of options and recipes: its grammar, and the checking of options against their declarations.

pub mod grammar;
pub mod options;
pub mod recipe;
