//! The text of options and recipes: its tokens, its grammar, and the checking of options against their declarations.

pub mod condition;
pub mod grammar;
pub mod keywords;
pub mod options;
pub mod recipe;
pub mod tokens;
