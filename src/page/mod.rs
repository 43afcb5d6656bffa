//! One self-contained HTML page about some predictions, and the model that made them.

mod findings;
mod html;
mod verdict;

pub use findings::{Findings, PageOptions, PageSubject};
pub use html::render;

/// How the subject of a page came about.
#[derive(Default)]
pub struct Provenance {
    /// The commands that repeat it, ending with the one for the page.
    pub commands: Vec<String>,
    /// Those that the earlier commands gave.
    pub warnings: Vec<String>,
}
